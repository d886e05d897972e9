import { streamReading } from "@watch/core";
import { expect, test } from "vitest";
import { MINUTE } from "../../test/history.ts";
import { clock, Transcript } from "../../test/transcript.ts";
import { tell } from "./gate.ts";
import { beginAttempt, failAttempt, openPending, pendingSchema } from "./pending.ts";

const reload = (pending) => pendingSchema.parse(JSON.parse(JSON.stringify(pending)));

/** The first attempt at the wake for a change at 10:01. */
function attempted(from = "A", to = "B") {
  const watch = new Transcript();
  watch.poll("10:00", from);
  const { moves } = watch.poll("10:01", to);
  return { watch, ...beginAttempt(openPending("w1", moves, clock("10:01")), []) };
}

function retryAfter({ watch, pending }, value) {
  const { journal } = watch.poll("10:02", value, { busyUntil: clock("10:03") });
  const { gate, moves } = tell(watch.gate, clock("10:03"));
  return { journal, gate, ...beginAttempt(reload(pending), moves) };
}

test("a handler that throws for 15 minutes gets the same wake until it succeeds", () => {
  const first = attempted();
  let attempt = first;
  const minutes = [];
  for (let now = clock("10:01"); now < clock("10:16"); now = attempt.pending.retryAt) {
    attempt = beginAttempt(reload(failAttempt(attempt.pending, now).pending), []);
    minutes.push((attempt.pending.retryAt - clock("10:01")) / MINUTE);
  }
  expect(minutes).toEqual([0.5, 1.5, 3.5, 7.5, 15.5]);
  expect(attempt).toMatchObject({ pending: { id: "w1", attempt: 6 }, changes: first.changes });
});

test("retries back off to four hours, and only the fifth failure pings", () => {
  let { pending } = attempted();
  const pinged = [];
  for (let failure = 1; failure <= 2000; failure++) {
    const failed = failAttempt(pending, 0);
    pending = failed.pending;
    if (failed.ping) pinged.push(failure);
  }
  expect([pinged, pending.retryAt]).toEqual([[5], 240 * MINUTE]);
});

test("an attempt cut short may be retried at once", () => {
  expect(reload(attempted().pending).retryAt).toBe(clock("10:01"));
});

test("news is held during an attempt, and a retry takes it in without spending budget", () => {
  const first = attempted();
  const { journal, gate, changes } = retryAfter(first, "C");
  expect(journal).toMatchObject([{ event: "held", state: "C" }]);
  expect(changes).toMatchObject([{ from: "A", to: "C" }]);
  expect(first.changes).toMatchObject([{ from: "A", to: "B" }]);
  expect(gate.wakes).toHaveLength(1);
});

test("a wake stays pending when the state goes back", () => {
  expect(retryAfter(attempted(), "A").changes).toMatchObject([{ to: "A", note: "back again after B" }]);
});

test("a retry keeps a stream's earlier items", () => {
  const batch = (...items) => streamReading({ items, cursor: 0 });
  expect(retryAfter(attempted(batch(), batch("a")), batch("b")).changes).toMatchObject([
    { added: ["a", "b"] },
  ]);
});

test("a board given to a handler for another reason is told", () => {
  const watch = new Transcript().play("10:00 A, 10:01 B, 10:02 A");
  watch.gate = tell(watch.gate, clock("10:03")).gate;
  expect(watch.hold("10:05", "12:00", "A").wakeTimes).toEqual(["10:01"]);
});

test("a handler shown a check with no value hears of its first one", () => {
  const watch = new Transcript().play("10:00 !");
  watch.gate = tell(watch.gate, clock("10:00")).gate;
  expect(watch.play("10:01 A").lines.at(-1)).toBe("10:01 CHANGE A");
});
