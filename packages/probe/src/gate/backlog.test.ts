import { streamReading } from "@watch/core";
import { expect, test } from "vitest";
import { Transcript } from "../../test/transcript.ts";

const batch = (items, cursor = 0, note?) => streamReading({ items, cursor, note });
const added = ({ wakes }) => wakes.map(({ changes }) => changes[0].added);

function outOfBudget() {
  const watch = new Transcript({ budget: 1 });
  watch.poll("10:00", batch(["first"]));
  return watch;
}

test("every item is news, even on the first poll or when it recurs", () => {
  const watch = new Transcript({ confirm: "1h" });
  for (const [minute, items] of [["x"], [], ["x"], ["x", "x"]].entries())
    watch.poll(`10:${minute}`, batch(items));
  expect(added(watch)).toEqual([["x"], ["x"], ["x", "x"]]);
});

test("held items wait with their cursor, and arrive together", () => {
  const watch = outOfBudget();
  watch.poll("10:01", batch(["a"], 1));
  watch.poll("10:02", batch(["b"], 2));
  expect(watch.gate.tracks.check.stream).toEqual({ cursor: 2, backlog: { items: ["a", "b"], dropped: 0 } });
  watch.poll("11:00", batch([], 2));
  expect(added(watch)).toEqual([["first"], ["a", "b"]]);
});

test.each([
  [1000, 1, 1000, undefined],
  [1003, 1, 1000, 3],
  [3, 512 * 1024, 2, 1],
  [2, 2 * 1024 * 1024, 1, 1],
])("of %i held items of %i characters, the newest %i are kept", (length, size, kept, more) => {
  const items = Array.from({ length }, (_, i) => String(i).padEnd(size));
  const watch = outOfBudget();
  watch.poll("10:01", batch(items));
  const [change] = watch.poll("11:00", batch([])).wake.changes;
  expect([change.added.length, change.more]).toEqual([kept, more]);
  expect(Number(change.added.at(-1))).toBe(length - 1);
});

test("a held note is journaled, and is told with its items even if the stream has since failed", () => {
  const watch = outOfBudget();
  expect(watch.poll("10:01", batch([], 1, "rotated")).journal).toMatchObject([{ event: "held" }]);
  watch.poll("10:02", batch(["a"]));
  watch.play("10:03 !, 11:00 !");
  expect(watch.wakes[1].changes).toMatchObject([{ to: null, added: ["a"], note: "rotated" }]);
});

test("a stream that gives items again is measurable, without waiting for confirm", () => {
  const watch = new Transcript({ confirm: "5m" }).play("10:00 !, 10:01 !, 10:06 !");
  const { wake } = watch.poll("10:07", batch(["a"]));
  expect(wake.changes).toMatchObject([{ to: "", added: ["a"], note: "measurable again" }]);
});

const word = (n) =>
  n.toString(26).replace(/./g, (digit) => "ghijklmnopqrstuvwxyzGHIJKL"[parseInt(digit, 26)]);

test.each([
  ["alike", (n) => `ERROR request ${n} timed out`, ["FATAL disk 1", "INFO failover began", "FATAL disk 2"]],
  ["grave", (n) => `FATAL worker ${n} died`, ["WARN disk is nearly full"]],
  ["unlike", (n) => `ERROR no user ${word(n)}`, Array.from({ length: 50 }, (_, n) => `FATAL disk ${n}`)],
])("a flood of %s lines is counted, and the grave and rare ones before it are kept", (_, line, early) => {
  const watch = outOfBudget();
  watch.poll("10:01", batch(early));
  for (const minute of [2, 3, 4])
    watch.poll(`10:0${minute}`, batch(Array.from({ length: 1000 }, (_, n) => line(minute * 1000 + n))));
  const [{ added, more }] = watch.poll("11:00", batch([])).wake.changes;
  expect(added.slice(0, early.length)).toEqual(early);
  expect([added.length, more, added.at(-1)]).toEqual([1000, 2000 + early.length, line(4999)]);
});
