import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ntfy } from "@watch/ping/sinks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasNtfy, startNtfy } from "../../ping/test/ntfy-server.ts";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { listenForAnswers, memoryStore, resolvePing, tick } from "../src/index.ts";
import { rig, started } from "./rig.ts";

const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ASK = { key: "back", ask: "Roll back?", options: ["yes", "no"], evidence };
const sink = () => ntfy({ env: "TO", tokenEnv: "TOKEN", answerers: ["ann", "bob"] });

/** What the phone does: it sends the button's request, with no credentials. */
async function press({ url, method, body }) {
  expect((await fetch(url, { method, body })).status).toBe(200);
}

describe.skipIf(!hasNtfy)("buttons on a real ntfy server (skipped unless on PATH or in NTFY_BIN)", () => {
  let [server, dir, TOKEN, topics] = [undefined, "", "", 0];

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "ntfy-"));
    server = await startNtfy({
      NTFY_AUTH_FILE: join(dir, "users.db"),
      NTFY_AUTH_DEFAULT_ACCESS: "deny-all",
      NTFY_VISITOR_REQUEST_LIMIT_BURST: "100000",
    });
    server.admin("user", "add", "watch");
    server.admin("access", "watch", "ops*", "read-write");
    server.admin("access", "everyone", "*-answers", "write-only");
    [TOKEN] = server.admin("token", "add", "watch").match(/tk_\w+/);
  });
  afterAll(() => {
    server?.stop();
    rmSync(dir, { recursive: true, force: true });
  });

  /** A watch that asks on a topic of its own. It is not started. */
  async function watching({ draft = ASK, store = memoryStore(), env = {}, ...definition } = {}) {
    const [TO, answers] = [`${server.origin}/ops${++topics}`, []];
    const act = (pass) => (pass.answers.length > 0 ? answers.push(...pass.answers) : pass.ping(draft));
    const svc = await rig({ sinks: [sink()], act, ...definition }, { store, env: { TO, TOKEN, ...env } });
    const published = async () => {
      const response = await fetch(`${TO}/json?poll=1`, { headers: { authorization: `Bearer ${TOKEN}` } });
      return (await response.text()).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
    };
    /** Waits for the first message on the topic that matches. */
    const shown = (pattern) =>
      eventually(async () => {
        await svc.clock.advance(0);
        const found = (await published()).find(({ message }) => pattern.test(message));
        expect(found).toBeDefined();
        return found;
      });
    const asked = async () => {
      await eventually(() => expect(svc.events("delivered")).not.toEqual([]));
      return shown(/^ASK/);
    };
    const tickOnce = async () => {
      const ticked = tick(svc.runbook, svc.run);
      let done = false;
      void ticked.then(() => (done = true));
      await eventually(() => svc.clock.advance(0).then(() => expect(done).toBe(true)));
      (await ticked)._unsafeUnwrap();
    };
    return { svc, answers, published, shown, asked, tickOnce };
  }

  test("an action that needs approval runs once after a press, and the message then shows the answer", async () => {
    let runs = 0;
    const { svc, shown, asked, published } = await watching({
      actions: { rollback: { approval: true, run: () => runs++ } },
      act: (pass) => runs > 0 || pass.intervene({ action: "rollback" }),
    });
    await svc.start();
    const ask = await asked();
    const [yes, no] = ask.actions;
    expect([yes.label, no.label, runs]).toEqual(["yes", "no", 0]);
    await press(yes);
    await shown(/Counted\. ann answered "yes"/);
    const ended = await shown(/^Ended: ann answered "yes"/m);
    expect([ended.sequence_id, ended.actions]).toEqual([ask.id, undefined]);

    await svc.restart();
    await press(no);
    await shown(/did not count\. ann answered "yes"/);
    const all = await published();
    expect([runs, all.filter(({ message }) => message.includes("Counted")).length]).toEqual([1, 1]);
    expect(JSON.stringify(all)).not.toContain(TOKEN);
    const stored = JSON.stringify([await svc.text("bookkeeping.json"), svc.journal, svc.errors]);
    for (const secret of [TOKEN, JSON.parse(yes.body).token]) expect(stored).not.toContain(secret);
  });

  test.each([{}, { WATCH_ANSWER_SECRET: "0123456789abcdef" }])(
    "a forged token, a changed name and other text answer nothing and get no reply, given %j",
    async (env) => {
      const { svc, answers, shown, asked, published } = await watching({ env });
      await svc.start();
      const [yes, no] = (await asked()).actions;
      const forged = yes.body.replace(/[\da-f]{64}/, "0".repeat(64));
      for (const body of [forged, yes.body.replace("ann", "eve"), "yes", "null"])
        await press({ ...yes, body });
      await press(no);
      await shown(/Counted/);
      await shown(/^Ended/m);
      await eventually(() => expect(answers).toMatchObject([{ option: "no", by: "ann" }]));
      expect(await published()).toHaveLength(3);
    },
  );

  test.each([
    ["expired", (svc) => svc.clock.advance("5m")],
    ["closed", (svc) => resolvePing(svc.runbook, { key: "back" }, svc.run)],
  ])("an ask that has %s shows that, and a late press is told", async (why, end) => {
    const { svc, answers, shown, asked } = await watching({ draft: { ...ASK, expiresIn: "5m" } });
    await svc.start();
    const { actions } = await asked();
    await end(svc);
    await shown(new RegExp(`^Ended: .*${why}`, "m"));
    await press(actions[0]);
    await shown(new RegExp(`did not count.*${why}`));
    expect(answers).toEqual([]);
  });

  test.each([
    [
      ["a", "b", "c", "d"],
      { WATCH_ANSWER_URL: "https://example.com", WATCH_ANSWER_SECRET: "s".repeat(16) },
      "https",
    ],
    [undefined, {}, "watchctl ping answer"],
  ])("an ask with the options %j has no buttons, and says how to answer", async (options, env, way) => {
    const { svc, asked } = await watching({ draft: { ...ASK, options }, env });
    await svc.start();
    const { actions, message } = await asked();
    expect([actions, message]).toEqual([undefined, expect.stringContaining(`To answer: ${way}`)]);
  });

  test.each(["works", "fails", "fails after storing"])(
    "ticks take a press once, though the first commit of it %s",
    async (fault) => {
      const real = memoryStore();
      let failing = fault !== "works";
      const commit = async (watch, writes, ...rest) => {
        if (!failing || !JSON.stringify(writes).includes("replies"))
          return real.commit(watch, writes, ...rest);
        failing = false;
        if (fault === "fails after storing") await real.commit(watch, writes, ...rest);
        throw new Error("The store is away.");
      };
      const { answers, asked, tickOnce } = await watching({ store: { ...real, commit } });
      await tickOnce();
      await press((await asked()).actions[0]);
      await eventually(() => tickOnce().then(() => expect(answers).not.toEqual([])));
      await tickOnce();
      expect([answers, failing]).toMatchObject([[{ option: "yes" }], false]);
    },
  );

  test("listenForAnswers stores a press between ticks, and ends with its signal", async () => {
    const { svc, answers, asked, shown, tickOnce } = await watching();
    await tickOnce();
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const listening = listenForAnswers([svc.runbook], { ...svc.run, signal: stop.signal });
    await press((await asked()).actions[1]);
    await shown(/Counted/);
    stop.abort();
    expect([(await listening).isOk(), answers]).toEqual([true, []]);
    await tickOnce();
    expect(answers).toMatchObject([{ option: "no" }]);
  });
});

test.each([
  [429, "", /answered 429/],
  [502, "", /answered 502/],
  [403, "", /read the topic TOPIC-answers/],
  [200, "<html>", /not ntfy's/],
])(
  "a server that answers %d %s is reported without its URL, and delays no poll",
  async (status, body, why) => {
    const server = createServer((_, response) => response.writeHead(status).end(body));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const env = { TO: `http://127.0.0.1:${server.address().port}/hidden`, TOKEN: "tk_hidden" };
    const svc = await started({ sinks: [sink()] }, { env });
    await eventually(() => expect(svc.errors).not.toEqual([]));
    await svc.clock.advance("10m");
    expect([svc.errors.map(({ message }) => message), svc.world.polls]).toEqual([
      [expect.stringMatching(why)],
      11,
    ]);
    expect(svc.errors[0].message).not.toContain("hidden");
  },
);

test("a topic that leaves no room for its answers topic is refused", () => {
  expect(() => sink().check({ TO: `https://example.com/${"t".repeat(57)}`, TOKEN: "tk" })).toThrow(
    "at most 56",
  );
});
