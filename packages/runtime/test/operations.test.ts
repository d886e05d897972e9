import { distil, linesOf, orThrow, record, retire } from "@watch/core";
import { virtualClock } from "@watch/testing";
import { describe, expect, test } from "vitest";
import {
  defineWatch,
  editLedger,
  exportLedger,
  importLedger,
  loadLedger,
  loadLedgerHistory,
  memoryStore,
  needsAttention,
  pruneLedger,
  readJournal,
  readReport,
  readStatus,
  resolvePing,
  retryPings,
  sendNotice,
  sendPing,
  startWatch,
} from "../src/index.ts";
import { readEvidence, recordEvidence } from "../src/measuring.ts";
import { START } from "./rig.ts";

const evidence = [{ subject: "svc", value: "DOWN", source: "curl" }];

test.each([
  [readJournal, "unknown-watch"],
  [readReport, "unknown-watch"],
  [loadLedgerHistory, "unknown-watch"],
  [exportLedger, "no-ledger"],
  [pruneLedger, "no-ledger"],
])("%o refuses a misspelt name, and creates nothing", async (operation, code) => {
  const store = memoryStore();
  expect((await operation("delpoy", { store })).error.code).toBe(code);
  expect(await store.list()).toEqual([]);
});

describe("the journal and the report", () => {
  async function afterAnOutage() {
    const options = { store: memoryStore(), clock: virtualClock(START) };
    const heard = [];
    let state = "UP";
    const runbook = defineWatch({
      name: "svc",
      every: "1m",
      checks: { svc: () => state },
      standing: [{ class: "prohibition", key: "freeze", text: "Roll nothing back.", forbids: ["rollback"] }],
      sinks: [{ name: "chat", send() {} }],
      async act(pass) {
        if (pass.board.svc.value !== "DOWN") return;
        await pass.intervene({ action: "rollback" }, () => {});
        await pass.intervene({ action: "restart", subject: "web" }, () => {});
        pass.ping({ key: "down", report: "It is down.", evidence });
      },
    });
    const watch = orThrow(await startWatch(runbook, { ...options, onEvent: (line) => heard.push(line) }));
    await options.clock.advance("1h");
    state = "DOWN";
    await options.clock.advance("2m");
    await Promise.all([watch.stop(), options.clock.advance(0)]);
    return { options, heard };
  }

  test("the journal gives back all that onEvent heard, and skips what it cannot read", async () => {
    const { options, heard } = await afterAnOutage();
    await options.store.append("svc", "journal", [
      '{"event":"pi',
      "null",
      '{"event":"later","at":"2027-01-01"}',
    ]);
    expect(heard.map(({ event }) => event)).toEqual(
      expect.arrayContaining(["change", "intervention", "ping", "delivered", "pass"]),
    );
    expect(orThrow(await readJournal("svc", options))).toEqual(heard);

    const from = START + 30 * 60_000;
    const late = orThrow(await readJournal("svc", { ...options, from }));
    expect(late).toEqual(heard.filter(({ at }) => Date.parse(at) >= from));
    expect(late.length).toBeLessThan(heard.length);
  });

  test("a report says what ran, what was refused and what was sent, within its window", async () => {
    const { options } = await afterAnOutage();
    const report = orThrow(await readReport("svc", options));
    expect(report.interventions[0]).toMatchObject({ what: "restart web", outcome: "done" });
    expect(report).toMatchObject({
      refusals: expect.arrayContaining([expect.objectContaining({ what: "rollback", by: "freeze" })]),
      pings: [{ key: "down" }],
      deliveries: [{ sink: "chat", delivered: true }],
    });
    await options.clock.advance("2h");
    expect(orThrow(await readReport("svc", { ...options, since: "1h" })).pings).toEqual([]);
    expect((await readReport("svc", { ...options, since: "soon" })).isErr()).toBe(true);
  });

  test("a watch that has been stopped needs attention", async () => {
    const { options } = await afterAnOutage();
    expect(needsAttention(orThrow(await readStatus("svc", options)))).toBe(true);
  });

  test("a runbook that has never run is armed, with nothing to report", async () => {
    const runbook = defineWatch({ name: "new", every: "1m", checks: { svc: () => "UP" } });
    const store = memoryStore();
    expect(orThrow(await readStatus(runbook, { store })).health).toBe("armed");
    expect(orThrow(await readReport(runbook, { store }))).toMatchObject({ watch: "new", wakes: [] });
    expect(await store.list()).toEqual([]);
  });
});

describe("a ledger's export, import and pruning", () => {
  const trap = (key, text) => ({ class: "trap", key, text });
  async function withLines(...lines) {
    const options = { store: memoryStore(), clock: virtualClock(START), by: "operator" };
    const add = async (line) =>
      orThrow(await editLedger("svc", (ledger) => record(ledger, line, START), options));
    for (const line of lines) await add(line);
    const texts = async () => linesOf(orThrow(await loadLedger("svc", options))).map(({ text }) => text);
    return { options, add, texts, exported: orThrow(await exportLedger("svc", options)) };
  }

  test("a line that an import rewrites is retired, and pruning moves it to the archive", async () => {
    const { options, texts, exported } = await withLines(trap("cache", "Warming the cache does not help."));
    const edited = exported.replace("Warming", "Flushing");
    expect(orThrow(await importLedger("svc", edited, options))).toEqual({ retired: ["cache"] });
    expect(await texts()).toEqual(["Flushing the cache does not help."]);
    expect(orThrow(await pruneLedger("svc", options))).toEqual({
      pruned: 1,
      archives: { "archive/2026-08-09.md": 1 },
    });
    expect(orThrow(await loadLedgerHistory("svc", options))[0]).toContain("Warming the cache");
  });

  test("an import that is stale, is no ledger or names nobody changes nothing", async () => {
    const { options, add, texts, exported } = await withLines(
      trap("cache", "Warming the cache does not help."),
    );
    await add(trap("dns", "Flushing DNS does not help."));
    const code = async (text, more) => (await importLedger("svc", text, { ...options, ...more })).error.code;
    expect(await code(exported)).toBe("stale-export");
    expect(await code("")).toBe("damaged-ledger");
    expect(await code(exported, { by: " " })).toBe("usage");
    expect(await texts()).toHaveLength(2);
  });

  test("the history lets a retired pass record still teach", async () => {
    const fields = { did: "Retried", meant: "Runner was full" };
    const { options } = await withLines({ class: "pass", key: "stuck", text: "Build stuck", fields });
    const { ledger } = orThrow(
      await editLedger("svc", (old) => retire(old, linesOf(old)[0].key, {}, START), options),
    );
    const lessons = orThrow(distil(ledger, orThrow(await loadLedgerHistory("svc", options))));
    expect(Object.values(lessons).flat()).toMatchObject([fields]);
  });
});

describe("pings from outside a pass", () => {
  function withSink(result = () => undefined) {
    const got = [];
    const send = (message) => result() ?? void got.push(message.type);
    const runbook = defineWatch({
      name: "svc",
      every: "1m",
      checks: { svc: () => "UP" },
      sinks: [{ name: "chat", send }],
    });
    return { got, runbook, options: { store: memoryStore(), clock: virtualClock(START) } };
  }
  const down = { key: "down", report: "It is down.", evidence };

  test("a condition is told once, and so is its recovery, while a notice opens nothing", async () => {
    const { got, runbook, options } = withSink();
    expect(orThrow(await sendPing(runbook, down, options))).toMatchObject({ queued: true, undelivered: [] });
    expect(orThrow(await sendPing(runbook, down, options)).queued).toBe(false);
    orThrow(await resolvePing(runbook, { key: "down" }, options));
    orThrow(await sendNotice(runbook, { ...down, key: "news" }, options));
    expect(got).toEqual(["report", "recovery", "notice"]);
    expect(orThrow(await readStatus("svc", options)).openPings).toEqual([]);
  });

  test("what a sink refused is delivered by a retry", async () => {
    let result = { outcome: "refused", reason: "No such channel." };
    const { got, runbook, options } = withSink(() => result);
    expect(orThrow(await sendPing(runbook, down, options)).undelivered).toMatchObject([{ sink: "chat" }]);
    result = undefined;
    orThrow(await retryPings(runbook, options));
    expect(got).toEqual(["report"]);
  });
});

test("evidence that was recorded can be read back", async () => {
  const store = memoryStore();
  const row = { type: "thumb", ask: "a1", up: true };
  orThrow(await recordEvidence("svc", [row], { store }));
  expect(orThrow(await readEvidence("svc", { store }))).toMatchObject([row]);
});
