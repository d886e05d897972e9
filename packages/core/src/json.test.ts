import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { MAX_DEPTH, own, sameJson, stableJson } from "./json.ts";

const cycle = {};
cycle.self = cycle;

test("keys are sorted, dates are text, and a shared object is not a cycle", () => {
  const shared = { z: 1, gone: undefined };
  expect(stableJson({ b: [shared, shared], a: new Date(0) })._unsafeUnwrap()).toBe(
    '{"a":"1970-01-01T00:00:00.000Z","b":[{"z":1},{"z":1}]}',
  );
  expect([sameJson({ a: 1, b: 2 }, { b: 2, a: 1 }), sameJson([1, 2], [2, 1])]).toEqual([true, false]);
});

test("a key named __proto__ is kept, and an object's own toJSON is sorted too", () => {
  const value = {
    ...JSON.parse('{"__proto__":1}'),
    Money: Object.create({ toJSON: () => ({ b: 1, a: 2 }) }),
  };
  expect(stableJson(value)._unsafeUnwrap()).toBe('{"Money":{"a":2,"b":1},"__proto__":1}');
});

test.each([
  ["value.a.0 is NaN", { a: [Number.NaN] }],
  ["value is a Set", new Set()],
  ["value.0 is undefined", [undefined]],
  ["value.n is a bigint", { n: 1n }],
  ["value.self is a cycle", cycle],
])("refuses by place: %s", (message, value) => {
  expect(stableJson(value)._unsafeUnwrapErr().message).toContain(message);
});

test("nesting is refused just past its limit", () => {
  const fits = (depth) => stableJson(JSON.parse("[".repeat(depth) + "]".repeat(depth))).isOk();
  expect([fits(MAX_DEPTH), fits(MAX_DEPTH + 1)]).toEqual([true, false]);
});

test("own does not look in the prototype", () => {
  expect([own({}, "constructor"), own({ constructor: 1 }, "constructor")]).toEqual([undefined, 1]);
});

test("an instance whose data JSON cannot see is refused, and one with public fields is not", () => {
  class Job {
    #state = "failed";
    get state() {
      return this.#state;
    }
  }
  expect(stableJson({ job: new Job() })._unsafeUnwrapErr().message).toContain(
    "value.job is an instance of Job with no public fields",
  );
  const readable = [Object.assign(new Job(), { id: 1 }), {}, Object.create(null), runInNewContext("({})")];
  expect(stableJson(readable)._unsafeUnwrap()).toBe('[{"id":1},{},{},{}]');
});
