import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

test("with no code, a pushed event and a webhook each wake a running watch", async () => {
  const app = project({ HOOK_TOKEN: "0123456789abcdef", WATCH_ANSWER_SECRET: "" });
  const inboxes = ["--inbox", "jobs", "--inbox", "hooks=bearer:HOOK_TOKEN"];
  expect(await app.ctl("arm", "bot", ...inboxes, "--every", "1h")).toMatchObject({ code: 0 });
  const [runner, listener] = [app.start("run", "--json"), app.start("listen", "--port", "0", "--json")];
  const added = () => runner.lines().flatMap(({ changes = [] }) => changes.flatMap((change) => change.added));
  const push = async (text) => {
    const pusher = app.start("push", "bot", "jobs", "--id", "a", "--json");
    pusher.child.stdin.end(text);
    return (await pusher.exited) === 0 ? pusher.lines()[0] : pusher.stderr;
  };

  expect(await push("{")).toMatch(/not one JSON value/);
  expect(await push('\ufeff{\r\n  "n": 1\r\n}\r\n')).toEqual({ accepted: true, duplicate: false });
  await eventually(() => expect(added()).toEqual(['{"n":1}']));

  const url = await eventually(() => listener.lines()[0].webhooks[0]);
  const headers = { authorization: "Bearer 0123456789abcdef" };
  expect((await fetch(url, { method: "POST", body: '{"n":2}', headers })).status).toBe(202);
  await eventually(() => expect(added()).toEqual(['{"n":1}', '{"n":2}']));
});
