import { toReading } from "@watch/core";
import { expect, test } from "vitest";
import { clock, Transcript } from "../../test/transcript.ts";
import { each, nextDeadline, poll, tell, viewGate } from "../index.ts";

const overFivePercent = ({ from, to }) => Math.abs(to - from) > 0.05 * from;
const nothing = () => false;

/** Polls once an hour, which is longer than any wait. */
async function play(rule, values, bounds?) {
  const watch = new Transcript(bounds);
  for (const [hour, value] of values.entries()) {
    const reading = typeof value === "number" ? await toReading(value) : await value;
    watch.poll(`${hour}:00`, reading, { matters: { check: rule } });
  }
  return watch;
}
const moves = ({ wakes }) => wakes.flatMap(({ changes }) => changes.map(({ from, to }) => `${from} ${to}`));
const listing = (...keys) => poll(each(() => keys, { key: (key) => key }));

test.each([{}, { wakeCost: "10m" }])(
  "slow drift adds up, and is told from the told value: %o",
  async (bounds) => {
    const watch = await play(overFivePercent, [100, 102, 104, 104, 106, 106, 108, 108], bounds);
    expect(moves(watch)).toEqual(["100 106"]);
  },
);

test("a small move is seen, awaits nothing, and is not told by a wake for another reason", async () => {
  const { gate, lines } = await play(overFivePercent, [100, 104]);
  expect(lines).toEqual(["00:00 baseline 100"]);
  expect(viewGate(gate, clock("1:00")).checks).toMatchObject([{ state: "104", untold: null }]);
  expect([nextDeadline(gate), tell(gate, clock("1:00")).moves]).toEqual([undefined, []]);
});

test("a move that was set aside is told once its rule is taken away", async () => {
  const watch = await play(nothing, [100, 104], { settle: "never" });
  watch.poll("2:00", await toReading(104));
  expect(moves(watch)).toEqual(["100 104"]);
});

test("only arrivals are told, including that of an item which had left", async () => {
  const sets = [listing("a"), listing("a", "b"), listing("b"), listing("a", "b")];
  const { wakes } = await play(({ arrived }) => arrived, sets);
  expect(wakes.map(({ changes }) => changes)).toMatchObject([
    [{ item: "b", note: "arrived" }],
    [{ item: "a", note: "arrived" }],
  ]);
});

test.each([
  [() => JSON.parse("{"), "JSON"],
  [() => undefined, "true or false"],
  [() => Promise.reject(new Error("Late.")), "async"],
])("a rule that fails means that the change matters, and says so (%#)", async (rule, cause) => {
  const { wakes } = await play(rule, [1, 2, 2]);
  expect(wakes).toMatchObject([{ changes: [{ note: expect.stringMatching(`matters failed: .*${cause}`) }] }]);
});

test("no rule hides cannot-measure, its end, a status or a turn of health", async () => {
  expect(moves(await play(nothing, [1, 2, null, null, 3]))).toEqual(["1 null", "1 3"]);
  expect(
    moves(
      await play(
        nothing,
        [200, 503].map((status) => toReading(1, { status })),
      ),
    ),
  ).toEqual(["1 1"]);
  const judged = [1, 2, 3, 4, 2].map(async (value) => ({ ...(await toReading(value)), healthy: value < 3 }));
  expect(moves(await play(nothing, judged))).toEqual(["1 3", "3 2"]);
});
