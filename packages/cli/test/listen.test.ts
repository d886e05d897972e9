import { expect, test } from "vitest";
import { serve } from "../../ping/test/sinks-rig.ts";
import { eventually, project } from "./project.ts";

const RUNBOOK = `
import { webhook } from "@watch/ping/sinks";
import { defineWatch } from "@watch/runtime";
export default defineWatch({
  name: "deploy",
  checks: { state: () => "ERROR" },
  sinks: [webhook({ env: "HOOK" })],
  act(pass) {
    for (const { by, option } of pass.answers) console.error(by, "said", option);
    pass.ping({ key: "back", ask: "Roll back?", options: ["yes", "no"], evidence: [pass.board.state] });
  },
});`;

test("listen --port serves a link on loopback, and the next tick acts on its answer", async () => {
  const hook = await serve(() => [200]);
  const links = {
    WATCH_ANSWER_URL: "https://bot.example.com/watch",
    WATCH_ANSWER_SECRET: "0123456789abcdef",
  };
  const app = project({ HOOK: hook.origin, ...links });
  app.write("watches/deploy.watch.mjs", RUNBOOK);
  const listener = app.start("listen", "--port", "0", "--json");
  await app.ctl("run", "--once");
  const url = await eventually(() => listener.lines()[0].url);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);

  const link = hook.requests[0].json.answerUrl.replace("https://bot.example.com/", url);
  expect(await (await fetch(link)).text()).toContain("Roll back?");
  expect((await fetch(link, { method: "POST", body: "x".repeat(70_000) })).status).toBe(413);
  expect((await fetch(link, { method: "POST", body: "option=0&name=Ann" })).status).toBe(200);
  expect((await app.ctl("run", "--once")).stderr).toContain("Ann said yes");
  expect([await listener.end(), listener.stderr]).toEqual([0, ""]);
});

test.each([
  [[], /No sink in watches\/ takes answers/],
  [["--port", "0"], /needs WATCH_ANSWER_SECRET/],
])("listen %j refuses to start when it could take no answer", async (flags, why) => {
  const { code, stderr } = await project({ WATCH_ANSWER_SECRET: "" }).ctl("listen", ...flags);
  expect([code > 0, stderr]).toEqual([true, expect.stringMatching(why)]);
});
