import { webhook } from "@watch/ping/sinks";
import { describe, expect, test } from "vitest";
import { serve } from "../../ping/test/sinks-rig.ts";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { memoryStore, resolvePing, watchHandler } from "../src/index.ts";
import { acting } from "./rig.ts";

const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ASK = { key: "back", ask: "Roll back?", options: ["yes", "no"], evidence };
const SITE = "https://bot.example.com";

/** A running watch that has sent one ask to a webhook, and the handler that its link leads to. */
async function linked(definition, store = memoryStore()) {
  const hook = await serve(() => [200]);
  const env = {
    HOOK: hook.origin,
    WATCH_ANSWER_URL: `${SITE}/watch`,
    WATCH_ANSWER_SECRET: "0123456789abcdef",
  };
  const svc = await acting({ sinks: [webhook({ env: "HOOK" })], ...definition }, { env, store });
  await eventually(() => expect(svc.events("delivered")).toHaveLength(1));
  const link = hook.requests[0].json.answerUrl;
  const handle = watchHandler(svc.run);
  const open = async (init = {}, url = link) => {
    const response = await handle(new Request(url, init));
    return { status: response.status, headers: response.headers, page: await response.text() };
  };
  const submit = (fields, headers = { origin: SITE }, url = link) =>
    open({ method: "POST", body: new URLSearchParams(fields), headers }, url);
  const answers = async () => {
    await svc.clock.advance("1m");
    return svc.passes.flatMap(({ answers }) => answers);
  };
  return { svc, link, open, submit, answers };
}

const asked = (draft = ASK, store = undefined) =>
  linked({ act: (pass) => pass.reasons[0].event === "answer" || pass.ping(draft) }, store);

test("an action that needs approval runs once, after its link is opened and confirmed", async () => {
  let runs = 0;
  const { svc, link, open, submit } = await linked({
    actions: { rollback: { approval: true, run: () => runs++ } },
    act: (pass) => runs > 0 || pass.intervene({ action: "rollback" }),
  });
  expect((await open()).page).toContain('<button name="option" value="0">yes</button>');
  await svc.clock.advance("1m");
  expect(runs).toBe(0);

  const yes = { name: "Ann", option: "0" };
  expect(await submit(yes)).toMatchObject({ status: 200, page: expect.stringContaining("Counted. Ann") });
  await svc.clock.advance("1m");
  expect((await submit(yes)).page).toContain("counts only once");
  expect(await submit({ option: "1" })).toMatchObject({
    status: 409,
    page: expect.stringContaining("not count"),
  });
  await svc.clock.advance("1m");
  expect(runs).toBe(1);
  expect((await open()).page).toMatch(/^(?!.*<form).*Ann answered/s);
  expect(JSON.stringify([await svc.text("bookkeeping.json"), svc.journal])).not.toContain(link.slice(-64));
});

describe("the page", () => {
  test("shows the whole ask as text, and may not be stored, framed or scripted", async () => {
    const texts = ["title", "ask", "stakes", "recommendation", "otherwise"].map((key) => [key, `<i>${key}`]);
    const { open } = await asked({ ...ASK, ...Object.fromEntries(texts), options: ['"><i>', "no"] });
    const { page, headers } = await open();
    for (const [key] of texts) expect(page).toContain(`&#60;i&#62;${key}`);
    expect(page).toContain("deploy = ERROR (a test");
    expect(page).not.toContain("<i>");
    expect(Object.fromEntries(headers)).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "same-origin",
      "content-security-policy": expect.stringMatching(/^default-src 'none'.*frame-ancestors 'none'$/),
    });
  });

  test("takes words for an ask with no options", async () => {
    const { open, submit, answers } = await asked({ ...ASK, options: undefined });
    expect((await open()).page).toContain("<textarea");
    expect((await submit({ text: " " })).status).toBe(422);
    await submit({ text: "部署\r\nv2", name: " " });
    expect(await answers()).toMatchObject([{ text: "部署\nv2", by: "someone with the link" }]);
  });
});

describe("nothing is answered by", () => {
  const yes = { option: "0" };
  const flipped = (link) => link.slice(0, -1) + (link.endsWith("0") ? "1" : "0");

  test.each([
    ["a link previewer", 200, ({ open, link }) => open({}, `${link}&option=0`)],
    ["a HEAD", 200, ({ open }) => open({ method: "HEAD" })],
    ["a PUT", 405, ({ open }) => open({ method: "PUT", body: "option=0" })],
    ["a link with no token", 404, ({ submit }) => submit(yes, {}, SITE)],
    ["a forged token", 403, ({ submit, link }) => submit(yes, {}, flipped(link))],
    ["another ask's signature", 403, ({ submit, link }) => submit(yes, {}, link.replace("-1.", "-2."))],
    ["another site", 403, ({ submit }) => submit(yes, { origin: "https://other.example.com" })],
    ["a site that hides its origin", 403, ({ submit }) => submit(yes, { origin: "null" })],
    ["a sibling site", 403, ({ submit }) => submit(yes, { "sec-fetch-site": "same-site" })],
    ["an oversized body", 413, ({ submit }) => submit({ ...yes, name: "x".repeat(70_000) })],
    ["an option that it does not have", 422, ({ submit }) => submit({ option: "7" })],
  ])("%s, and the ask stays open, even behind a proxy", async (_, status, attempt) => {
    const ask = await asked();
    expect([(await attempt(ask)).status, await ask.answers()]).toEqual([status, []]);
    await ask.submit({ option: "1" }, { origin: SITE }, ask.link.replace(SITE, "http://127.0.0.1:9471"));
    expect(await ask.answers()).toMatchObject([{ option: "no" }]);
  });

  test.each([
    [/expired/, (svc) => svc.clock.advance("5m")],
    [/closed|withdrawn/, (svc) => resolvePing(svc.runbook, { key: "back" }, svc.run)],
  ])("a link whose ask is %s, and the page says so", async (why, end) => {
    const { svc, open, submit, answers } = await asked({ ...ASK, expiresIn: "5m" });
    await end(svc);
    expect((await open()).page).toMatch(why);
    expect(await submit(yes)).toMatchObject({ status: 409, page: expect.stringMatching(why) });
    expect(await answers()).toEqual([]);
  });
});

test.each([false, true])(
  "a commit that fails (having been stored: %s) is a 503, and sending again counts once",
  async (stored) => {
    const real = memoryStore();
    let failing = false;
    const commit = async (...args) => {
      if (!failing) return real.commit(...args);
      failing = false;
      if (stored) await real.commit(...args);
      throw new Error("db7 is away.");
    };
    const { svc, submit, answers } = await asked(ASK, { ...real, commit });
    failing = true;
    expect(await submit({ option: "0" })).toMatchObject({
      status: 503,
      page: expect.not.stringContaining("db7"),
    });
    expect(svc.errors).toMatchObject([{ message: expect.stringContaining("db7") }]);
    expect((await submit({ option: "0" })).status).toBe(200);
    expect(await answers()).toHaveLength(1);
  },
);
