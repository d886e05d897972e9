import { streamReading } from "@watch/core";
import { log } from "@watch/probe/node";
import { expect, test } from "vitest";
import { tempFolder } from "../../probe/test/folder.ts";
import { beginPass, endPass, tick } from "../src/index.ts";
import { rig } from "./rig.ts";

const errors = (length) => Array.from({ length }, (_, n) => `ERROR request ${n} timed out\n`).join("");
const FATAL = "FATAL disk is full";
const changesOf = (wakes) => wakes.flatMap(({ changes }) => changes);
const sizes = (changes) => changes.map(({ added, more = 0 }) => [added.length, more]);

async function watching(options = {}, definition = {}) {
  const folder = tempFolder();
  folder.write("app.log", "");
  const probe = log("app.log", options);
  const reads = new Set();
  const read = (context) => {
    const reading = probe.read({ ...context, dir: folder.dir });
    reads.add(reading);
    return reading.finally(() => reads.delete(reading));
  };
  const svc = await rig({ checks: { svc: { ...probe, read } }, ...definition });
  /** Writes to the log, and lets a minute pass. The virtual clock does not wait for files. */
  const minuteOf = async (text) => {
    folder.append("app.log", text);
    await svc.clock.advance("1m");
    await settled();
  };
  const settled = async () => {
    while (reads.size > 0) {
      await Promise.all(reads);
      await svc.clock.advance(0);
    }
  };
  const ticked = async () => (await tick(svc.runbook, svc.run))._unsafeUnwrap().wakes;
  return { svc, minuteOf, settled, ticked };
}

test("a burst is told whole and at once, a wake at a time", async () => {
  const { minuteOf, ticked } = await watching();
  await ticked();
  await minuteOf(errors(2500));
  expect(sizes(changesOf(await ticked()))).toEqual([
    [1000, 0],
    [1000, 0],
    [500, 0],
  ]);
});

test("a huge burst leaves budget, and its last line is told", async () => {
  const { minuteOf, ticked } = await watching();
  await ticked();
  await minuteOf(`${errors(20_000)}${FATAL}\n`);
  const changes = changesOf(await ticked());
  expect(sizes(changes)).toEqual([...Array(6).fill([1000, 0]), [1000, 13_001]]);
  expect(changes.at(-1).folded[0].line).toBe(FATAL);
});

test("a running watch keeps up with an hour's flood, and tells what was grave once it has budget", async () => {
  const { svc, minuteOf, settled } = await watching();
  await svc.start();
  await settled();
  for (let minute = 1; minute <= 61; minute++) {
    await minuteOf(errors(1200) + (minute === 5 || minute === 20 ? `${FATAL}\n` : ""));
    expect((await svc.status()).checks[0].behindBytes).toBeUndefined();
    expect((await svc.text("bookkeeping.json")).length).toBeLessThan(100_000);
  }
  const grave = svc.wakes().filter(({ changes }) => changes[0].added.includes(FATAL));
  expect(grave.map(({ at }) => at)).toEqual(["2026-08-09T18:05:00Z", "2026-08-09T19:01:00Z"]);
  expect(
    sizes(changesOf(svc.wakes()))
      .flat()
      .reduce((sum, count) => sum + count),
  ).toBe(61 * 1200 + 2);
});

test("an agent's second pass has the rest of a flood", async () => {
  const { svc, minuteOf } = await watching();
  const pass = async () => {
    const { wake } = (await beginPass(svc.runbook, svc.run))._unsafeUnwrap();
    (await endPass(svc.runbook, { board: "idle" }, svc.run))._unsafeUnwrap();
    return wake?.changes;
  };
  await pass();
  await minuteOf(`${errors(5000)}${FATAL}\n`);
  expect(sizes(await pass())).toEqual([[1000, 0]]);
  await minuteOf(errors(5000));
  const changes = await pass();
  expect(sizes(changes)).toEqual([[1000, 8001]]);
  expect(changes[0].added).toContain(FATAL);
});

test("healthy sees the lines that are only counted", async () => {
  const healthy = (lines) => !lines.includes("ERROR request 1500 timed out");
  const { minuteOf, ticked } = await watching({ healthy }, { bounds: { budget: 1 } });
  await ticked();
  await minuteOf(errors(4000));
  expect(changesOf(await ticked())).toMatchObject([{ healthy: false, more: 3000 }]);
});

test("a stream that stays as far behind is not polled without end", async () => {
  let polls = 0;
  const read = async () => streamReading({ items: [], cursor: ++polls, behindBytes: 5 });
  const svc = await rig({ checks: { svc: { kind: "stream", source: "stuck", timeout: 1000, read } } });
  await tick(svc.runbook, svc.run);
  expect(polls).toBe(2);
});
