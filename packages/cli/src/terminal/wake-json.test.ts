import { expect, test } from "vitest";
import { wakeJson } from "./wake-json.ts";

const at = "2026-08-09T18:00:00.000Z";
const wakeOf = (changes, reason = { event: "change", quietUntil: at }, watch = "shop") => ({
  ...reason,
  ...{ wake: true, watch, at, id: `${watch}-mdz3k1c0-1234567`, attempt: 12, reasons: [reason], changes },
});
const change = (text, more = {}) => ({
  check: "page",
  from: "",
  to: text,
  added: [text],
  removed: [],
  ...more,
});

test("a line that fits is whole, to the last character", () => {
  const wake = wakeOf([change("x".repeat(300))]);
  const whole = JSON.stringify(wake);
  expect([wakeJson(wake), wakeJson(wake, whole.length)]).toEqual([whole, whole]);
  expect(JSON.parse(wakeJson(wake, whole.length - 1))).toHaveProperty("cut");
});

test.each(["x", '"', "\u202e", "\u0000", "😀", "\ud800"])("a text of %j is cut to fit as printed", (unit) => {
  for (const max of [500, 501, 4000]) {
    const wake = wakeOf([change(unit.repeat(20_000))]);
    const line = wakeJson(wake, max);
    expect(line.length).toBeLessThanOrEqual(max);
    expect(line).not.toContain("\u202e");
    expect(JSON.parse(line)).toMatchObject({ event: "change", id: wake.id, quietUntil: at, cut: {} });
    if (max === 4000) expect(line.length).toBeGreaterThan(3900);
  }
});

test("what is left out of a list is counted", () => {
  const lines = Array.from({ length: 1000 }, (_, n) => `line ${n}`);
  const paths = lines.slice(0, 100).map((path) => ({ path, to: 1 }));
  const wake = wakeOf(lines.map((item) => change("up", { item, added: lines, more: 5, paths })));
  const { changes, cut } = JSON.parse(wakeJson(wake, 2000));
  expect(cut).toEqual({ changes: 1000 - changes.length, see: "watchctl pass begin shop --json" });
  expect(changes[0]).toMatchObject({ item: "line 0", to: "up" });
  expect(changes[0].added.length + changes[0].more).toBe(1005);
  expect(changes[0].paths.length + changes[0].morePaths).toBe(100);
});

test("the longest names fit in the shortest line", () => {
  const answer = { ping: "p".repeat(90), key: "k".repeat(200), text: "t".repeat(900), by: "me", at };
  for (const reason of [
    { event: "answer", answer },
    { event: "outcome", quietUntil: at, reason: "r".repeat(900), interventions: [] },
  ]) {
    const wake = wakeOf([change("up", { item: "i".repeat(200) })], reason, "w".repeat(64));
    const line = wakeJson(wake, 500);
    expect(line.length).toBeLessThanOrEqual(500);
    expect(JSON.parse(line)).toMatchObject({ event: reason.event, id: wake.id, cut: { changes: 1 } });
  }
});
