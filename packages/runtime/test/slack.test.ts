import { slack } from "@watch/ping/node";
import { slack as portableSlack } from "@watch/ping/sinks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { defineWatch, memoryStore, resolvePing, sendPing, startWatch } from "../src/index.ts";
import { acting } from "./rig.ts";
import { APP_TOKEN, BOT_TOKEN, slackStandIn } from "./slack-stand-in.ts";

const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ASK = { key: "back", ask: "Roll back?", options: ["yes", "no"], evidence };
const OPEN = "apps.connections.open";

const sinkOf = (more = {}) => slack({ env: "URL", answerers: ["U1"], ...more });
const envOf = ({ origin }, bot = false) => ({
  URL: origin + (bot ? "/api/chat.postMessage?channel=C1" : "/services/T1/B1/hooksecret"),
  SLACK_APP_TOKEN: APP_TOKEN,
  BOT: BOT_TOKEN,
});

/** A running watch that has asked in Slack. */
async function asked({
  draft = ASK,
  bot = false,
  store = memoryStore(),
  outage = undefined,
  ...definition
} = {}) {
  const service = Object.assign(await slackStandIn(), { outage });
  const sinks = [sinkOf(bot ? { tokenEnv: "BOT" } : {})];
  const act = (pass) => pass.answers.length > 0 || pass.ping(draft);
  const svc = await acting({ sinks, act, ...definition }, { env: envOf(service, bot), store });
  const until = (check, step = 0) =>
    eventually(async () => {
      await svc.clock.advance(step);
      check();
    });
  await until(() => expect([service.messages.length, service.clients.size]).toEqual([1, outage ? 0 : 1]));
  return {
    svc,
    service,
    until,
    press: (given) => service.push(service.envelope(given)),
    answers: () => svc.passes.flatMap(({ answers }) => answers),
    shows: (words, message = 0) =>
      until(() =>
        expect(service.messages[message].blocks).toMatchObject([
          { text: { text: expect.stringContaining(words) } },
        ]),
      ),
  };
}

describe("an ask in Slack", () => {
  test.each([false, true])("a press runs an approved action once, and shows (as a bot: %s)", async (bot) => {
    const run = vi.fn();
    const { svc, service, until, shows } = await asked({
      bot,
      actions: { rollback: { description: "Go back one release.", approval: true, run } },
      act: (pass) => run.mock.calls.length > 0 || pass.intervene({ action: "rollback" }),
    });
    const [yes, no] = [service.envelope(), service.envelope({ control: 1 })];
    expect(run).not.toHaveBeenCalled();
    service.push(yes);
    await shows('ann (U1) answered "yes"');
    service.push(yes);
    service.push(no);
    await until(() =>
      expect([service.acks.length, service.notes.length, run.mock.calls.length]).toEqual([3, 1, 1]),
    );
    expect(service.notes[0]).toMatch(/did not count.*answered "yes"/);
    await svc.stop();
    await eventually(() => expect(service.clients.size).toBe(0));
    expect([run.mock.calls.length, svc.errors]).toEqual([1, []]);
    expect(JSON.stringify(svc.journal)).not.toMatch(/apptoken|bottoken|hooksecret/);
  });

  test("a stranger is told privately, and the buttons stay", async () => {
    const { service, press, until, answers } = await asked();
    press({ user: "U9" });
    await until(() => expect(service.notes).toEqual([expect.stringMatching(/not listed.*U9/)]));
    press({ control: 1 });
    await until(() => expect(answers()).toMatchObject([{ option: "no" }]));
  });

  test("an ask with no options is answered in words", async () => {
    const { press, until, answers } = await asked({ draft: { ...ASK, options: undefined } });
    press({ value: "the one before" });
    await until(() => expect(answers()).toMatchObject([{ text: "the one before" }]));
  });

  test("a bot shows an expiry", async () => {
    const { svc, service, until, shows } = await asked({ bot: true, draft: { ...ASK, expiresIn: "5s" } });
    const late = service.envelope();
    await svc.clock.advance("5s");
    await shows("expired");
    service.push(late);
    await until(() => expect(service.notes).toEqual([expect.stringContaining("expired")]));
  });

  test("a bot shows a withdrawal, and follows up in the thread", async () => {
    const { svc, service, until, shows } = await asked({ bot: true });
    await resolvePing(svc.runbook, { key: "back" }, svc.run);
    await shows("Ended: ");
    await until(() => expect(service.messages[1]).toMatchObject({ channel: "C1", thread_ts: "0" }));
  });

  test("watches share one socket", async () => {
    const { svc, service, press, until, shows } = await asked();
    const other = defineWatch({ name: `a.${"b".repeat(62)}`, sinks: [sinkOf({ answerers: ["U2"] })] });
    const running = (await startWatch(other, svc.run))._unsafeUnwrap();
    onTestFinished(() => void running.stop());
    await sendPing(other, ASK, svc.run);
    await until(() => expect(service.messages).toHaveLength(2), 100);
    press({ message: 1, user: "U2" });
    press({ control: 1 });
    await shows('(U2) answered "yes"', 1);
    await shows('(U1) answered "no"');
    expect(service.opens).toBe(1);
  });

  test.each([false, true])(
    "a failed commit is not acknowledged, and counts once (stored: %s)",
    async (stored) => {
      const real = memoryStore();
      let failing = false;
      const commit = async (...args) => {
        if (!failing || !JSON.stringify(args).includes("(U1)")) return real.commit(...args);
        failing = false;
        if (stored) await real.commit(...args);
        throw new Error("The store is away.");
      };
      const { svc, service, until, answers } = await asked({ store: { ...real, commit } });
      const envelope = service.envelope();
      failing = true;
      service.push(envelope);
      await until(() => expect(svc.errors).toMatchObject([{ code: "receive-failed" }]));
      expect([service.acks, service.notes]).toEqual([[], [expect.stringContaining("answer again")]]);
      await svc.clock.advance("1s");
      await until(() => expect([service.sockets, service.clients.size]).toEqual([2, 1]));
      service.push(envelope);
      await until(() => expect([service.acks.length, answers().length]).toEqual([1, 1]));
    },
  );

  test("a response URL at another server is not followed, and the answer counts", async () => {
    const [{ svc, press, until, answers }, other] = [await asked(), await slackStandIn()];
    press({ responseOrigin: other.origin });
    await until(() => expect([answers().length, svc.errors.length]).toEqual([1, 1]));
    expect([svc.errors[0].message, other.messages]).toEqual([expect.stringContaining("response_url"), []]);
  });

  test("a refresh opens a new socket quietly, and a lost one is reported", async () => {
    const { svc, service, until } = await asked();
    await svc.clock.advance("1s");
    service.push({ type: "disconnect", reason: "refresh_requested" });
    await until(() => expect([service.sockets, service.clients.size, svc.errors]).toEqual([2, 1, []]));
    for (const socket of service.clients) socket.terminate();
    await until(() => expect(svc.errors).toMatchObject([{ code: "receive-failed" }]));
  });

  test("an outage is reported, delays no poll, and is outlasted", async () => {
    const { svc, service, until } = await asked({ outage: { at: OPEN, status: 503 } });
    await until(() => expect(svc.errors[0].message).toContain("Slack answered 503."));
    await svc.clock.advance("3m");
    expect([svc.world.polls, svc.errors.length]).toEqual([4, 1]);
    service.outage = undefined;
    await until(() => expect(service.clients.size).toBe(1), "1s");
  });
});

describe("the Slack sink", () => {
  const context = (env, more = {}) => ({
    ...{ env, now: 0, wait: true, signal: new AbortController().signal },
    clock: { now: () => 0, after: () => () => {} },
    ...more,
  });
  const message = { id: "svc-a-1", watch: "svc", key: "k", type: "ask", corrections: [], evidence: [] };

  test("keeps a huge ask within Slack's limits, and as text", async () => {
    const service = await slackStandIn();
    const options = Array.from({ length: 25 }, (_, index) => `<!channel> ${"x".repeat(85)}${index}`);
    const huge = { ...message, body: "<!here> & ".repeat(2000), options };
    expect(await sinkOf().send(huge, context(envOf(service)))).toEqual({ outcome: "accepted" });
    const [{ text, blocks }] = service.messages;
    expect([text.includes("<"), blocks.map(({ type }) => type)]).toEqual([false, ["section", "actions"]]);
    expect(new Set(blocks[1].elements.map(({ text }) => text.text)).size).toBe(25);
  });

  test("waits as long as a rate limit asks, and opens nothing under a tick", async () => {
    const service = Object.assign(await slackStandIn(), { outage: { at: OPEN, status: 429 } });
    const { receive } = sinkOf().answerChannel;
    await receive(context(envOf(service), { wait: false }));
    expect([await receive(context(envOf(service))), service.opens]).toEqual([{ afterMs: 120_000 }, 1]);
  });

  test("names a wrong token's fault, and logs nothing", async () => {
    const logs = ["error", "warn", "info"].map((level) => vi.spyOn(console, level));
    onTestFinished(() => void vi.restoreAllMocks());
    const env = { ...envOf(await slackStandIn(), true), SLACK_APP_TOKEN: "xapp-old", BOT: "xoxb-old" };
    const sink = sinkOf({ tokenEnv: "BOT" });
    await expect(sink.answerChannel.receive(context(env))).rejects.toThrow(
      /invalid_auth. Check the app-level/,
    );
    expect(await sink.send({ ...message, body: "?" }, context(env))).toEqual({
      outcome: "refused",
      reason: "Slack answered invalid_auth.",
    });
    expect(logs.flatMap(({ mock }) => mock.calls)).toEqual([]);
  });

  test("says at the start what is missing", () => {
    const env = envOf({ origin: "http://127.0.0.1" });
    expect(() => sinkOf().check({ ...env, SLACK_APP_TOKEN: BOT_TOKEN })).toThrow(/xapp-.*SLACK_APP_TOKEN/);
    expect(() => sinkOf({ tokenEnv: "BOT" }).check(env)).toThrow(/chat.postMessage/);
    expect(() => portableSlack({ env: "URL", answerers: ["U1"] })).toThrow("@watch/ping/node");
  });
});
