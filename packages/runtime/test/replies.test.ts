import { renderMessage, shortId } from "@watch/ping";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { defineWatch, memoryStore, sendPing, startWatch, tick } from "../src/index.ts";
import { acting, rig, started } from "./rig.ts";

const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ASK = { key: "back", ask: "Roll back?", options: ["yes", "no"], evidence };

/** A chat service, and sinks for it. It holds each reply until `take` has resolved. */
function chat() {
  const token = String(Math.random());
  const self = { sent: [], rewritten: [], held: [], receipts: [], open: 0, down: false, ids: 0 };
  const receive = async ({ take }) => {
    self.open++;
    if (self.down) throw new Error("502");
    while (self.held.length > 0) {
      self.receipts.push(await take(self.held[0]));
      self.held.shift();
    }
  };
  return Object.assign(self, {
    sink: (answerers = ["ann"]) => ({
      name: "chat",
      send: (message) => ({ outcome: "accepted", reference: String(self.sent.push(message)) }),
      answerChannel: {
        service: "chat",
        answerers,
        connection: () => token,
        receive,
        rewrite: ({ ended }, { replyTo }) => void self.rewritten.push(`${replyTo}: ${ended}`),
      },
    }),
    reply(given) {
      const ask = shortId(self.sent.findLast(({ type }) => type === "ask").id);
      self.held.push({ id: String(++self.ids), ask, from: "ann", by: "Ann", ...given });
    },
  });
}

async function asked(draft = ASK, definition = {}) {
  const service = chat();
  const svc = await acting({ sinks: [service.sink()], act: (pass) => pass.ping(draft), ...definition });
  const reply = async (given) => {
    service.reply(given);
    await svc.clock.advance("2s");
    return service.receipts.at(-1);
  };
  return { svc, service, reply, answers: () => svc.passes.flatMap(({ answers }) => answers) };
}

describe("a consumer's own channel", () => {
  test("a press wakes the watch once, and the message then shows the answer", async () => {
    const { service, reply, answers } = await asked();
    expect(await reply({ option: 0 })).toMatchObject({ counted: true });
    expect(await reply({ option: 1 })).toMatchObject({
      counted: false,
      text: expect.stringContaining('Ann answered "yes"'),
    });
    expect(await reply({ id: "1", option: 0 })).toMatchObject({ counted: true, repeated: true });
    expect(answers()).toMatchObject([{ option: "yes", by: "Ann" }]);
    expect(service.rewritten).toEqual([expect.stringMatching(/^1: Ann answered "yes"/)]);
  });

  test.each([
    [{ option: 0, from: "eve" }, /not listed.*eve/],
    [{ option: 0, from: undefined }, /not listed/],
    [{ text: "which release?" }, /still open.*yes \| no/],
    [{ option: 7 }, /still open/],
    [{ option: 0, ask: "svc-zzz-9" }, /no longer open/],
  ])("%j answers nothing, and leaves the ask open", async (given, why) => {
    const { reply, answers } = await asked();
    expect(await reply(given)).toEqual({ counted: false, text: expect.stringMatching(why) });
    await reply({ text: " NO " });
    expect(answers()).toMatchObject([{ option: "no" }]);
  });

  test("an expiry shows on the message, and a late press is told of it", async () => {
    const { svc, service, reply, answers } = await asked({ ...ASK, expiresIn: "5m" });
    await svc.clock.advance("5m");
    expect(service.rewritten).toEqual([expect.stringContaining("expired")]);
    expect([(await reply({ option: 0 })).text, answers()]).toEqual([expect.stringContaining("expired"), []]);
  });

  test("an ask is never folded into a group", async () => {
    const service = chat();
    const act = (pass) => ["a", "b"].map((key) => pass.ping({ ...ASK, key }));
    const svc = await acting({ sinks: [service.sink()], pings: { groupWait: "30s" }, act });
    await svc.clock.advance("1m");
    expect(service.sent.map(({ type }) => type)).toEqual(["ask", "ask"]);
  });

  test("a service that is down is reported once, delays no poll, and is tried again", async () => {
    const { svc, service, reply, answers } = await asked();
    service.down = true;
    await reply({ option: 0 });
    await svc.clock.advance("10m");
    expect([svc.errors.map(({ code }) => code), svc.world.polls]).toEqual([["receive-failed"], 11]);
    service.down = false;
    await svc.clock.advance("1m");
    expect(answers()).toHaveLength(1);
  });

  test("watches share one connection, and each keeps its own answerers", async () => {
    const { svc, service, reply } = await asked();
    const other = defineWatch({ name: `a.${"b".repeat(62)}`, sinks: [service.sink(["bob"])] });
    const running = (await startWatch(other, svc.run))._unsafeUnwrap();
    onTestFinished(() => void running.stop());
    await sendPing(other, ASK, svc.run);
    service.open = 0;
    await svc.clock.advance("10s");
    expect(service.open).toBe(10);
    expect(await reply({ option: 0 })).toMatchObject({ counted: false });
    expect(await reply({ option: 0, from: "bob" })).toMatchObject({
      counted: true,
      ask: { watch: other.name },
    });
  });

  test("a tick fetches replies only while an ask is open, and asks to be called within a minute", async () => {
    const [service, answers] = [chat(), []];
    const act = (pass) => (pass.answers.length > 0 ? answers.push(...pass.answers) : pass.ping(ASK));
    const svc = await rig({ every: "1h", sinks: [service.sink()], act });
    const once = async () =>
      (await Promise.all([tick(svc.runbook, svc.run), svc.clock.advance(0)]))[0]._unsafeUnwrap();
    expect((await once()).nextAt).toBe("2026-08-09T18:01:00Z");
    service.reply({ option: "yes" });
    expect((await once()).nextAt).toBe("2026-08-09T18:30:00Z");
    await once();
    expect([answers.length, service.open, service.rewritten.length]).toEqual([1, 1, 1]);
  });

  test.each([false, true])(
    "a commit that fails (having been stored: %s) loses no reply and counts none twice",
    async (stored) => {
      const [service, real] = [chat(), memoryStore()];
      let failing = false;
      const commit = async (...args) => {
        if (!failing) return real.commit(...args);
        failing = false;
        if (stored) await real.commit(...args);
        throw new Error("The store is away.");
      };
      const svc = await acting(
        { sinks: [service.sink()], act: (pass) => pass.ping(ASK) },
        { store: { ...real, commit } },
      );
      failing = true;
      service.reply({ option: 0 });
      await svc.clock.advance("10s");
      expect([service.held, service.receipts]).toMatchObject([[], [{ counted: true }]]);
      expect(svc.passes.flatMap(({ answers }) => answers)).toHaveLength(1);
    },
  );
});

describe("a sink with no channel", () => {
  const links = {
    WATCH_ANSWER_URL: "https://bot.example.com/watch",
    WATCH_ANSWER_SECRET: "0123456789abcdef",
  };

  test.each([
    [{}, /^To answer: watchctl ping answer svc svc-\w+-1 --option OPTION$/m],
    [links, /^To answer: https:\/\/bot\.example\.com\/watch\?ask=svc-\w+-1\.[\da-f]{64}$/m],
  ])("says how to answer an ask and its reminder, given %j, and stores none of that", async (env, line) => {
    const svc = await acting({ pings: { remindEvery: "10m" }, act: (pass) => pass.ping(ASK) }, { env });
    // Signing is done off the main thread, which the virtual clock does not wait for.
    await eventually(() => expect(svc.events("delivered")).toHaveLength(1));
    await svc.clock.advance("10m");
    await eventually(() => expect(svc.sent).toHaveLength(2));
    expect(renderMessage(svc.sent[0])).toMatch(line);
    expect(renderMessage(svc.sent[1])).toMatch(line);
    expect(JSON.stringify([await svc.text("bookkeeping.json"), svc.journal])).not.toMatch(/ask=|howToAnswer/);
  });

  test("a link with no secret stops the watch from starting", async () => {
    const svc = await rig({}, { env: { WATCH_ANSWER_URL: links.WATCH_ANSWER_URL } });
    expect((await startWatch(svc.runbook, svc.run))._unsafeUnwrapErr().message).toContain(
      "needs WATCH_ANSWER_SECRET",
    );
  });
});

test("a recovery notice says what was done while the ping was open", async () => {
  const act = async (pass) => {
    if (pass.board.svc.value === "UP") return pass.resolve("down");
    pass.ping({ key: "down", report: "It is down.", evidence });
    await pass.intervene({ action: "restart", subject: "web" });
  };
  const svc = await started({ actions: { restart: { subjects: ["web"], run: () => undefined } }, act });
  await svc.become("DOWN");
  await svc.become("UP");
  expect(renderMessage(svc.sent.at(-1))).toContain(
    "restart web = done (run meanwhile, 2026-08-09T18:01:00Z)",
  );
});
