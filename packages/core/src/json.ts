import stringify from "fast-json-stable-stringify";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { fail, type WatchError } from "./error.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export const MAX_DEPTH = 200;
export const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
export const TOO_LARGE = "The value is over the limit of 16 MiB. Select a smaller part of it.";

/** JSON with sorted keys. Refuses any value that `JSON.stringify` would silently flatten, or far too large a one. */
export function stableJson(value: unknown): Result<string, WatchError> {
  const fault = findFault(value, MAX_OUTPUT_BYTES);
  return fault === undefined ? ok(JSON.stringify(value, withSortedKeys)) : fail("not-json", fault);
}

export const jsonSchema = z.custom<Json>((value) => findFault(value) === undefined, {
  error: ({ input }) => `expected JSON. ${findFault(input)}`,
});

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || stringify(a) === stringify(b);
}

/** Parses JSON, or gives `undefined` if the text is not JSON. A byte order mark is ignored. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

/** A record's own entry: a name such as "constructor" must not find the prototype's. */
export function own<Value>(record: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/**
 * A replacer for `JSON.stringify`, which needs far less memory than joining the text by hand. JavaScript puts
 * integer keys first.
 */
function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** JSON skips private fields and getters, so every instance of such a class would read as `{}`. */
function hidesItsData(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  // A plain object from another realm has another `Object.prototype`, so this goes by the length of the chain.
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return !isPlain && !("toJSON" in value) && Object.values(value).every((field) => field === undefined);
}

/**
 * Why a value cannot be JSON, if it cannot. The walk ends once the text must be longer than `room`,
 * since a value that holds one part many times over may have a text that would never fit in memory.
 */
function findFault(root: unknown, room = Number.POSITIVE_INFINITY): string | undefined {
  const path: (string | number)[] = [];
  const parents: object[] = [];
  const flattened = (what: string, fix: string) =>
    `${["value", ...path].join(".")} is ${what}, which JSON cannot hold. ${fix}`;
  let left = room;

  function visit(value: unknown): string | undefined {
    left -= typeof value === "string" ? value.length + 2 : 1;
    if (left < 0) return TOO_LARGE;
    if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
    if (typeof value === "number") {
      return Number.isFinite(value) ? undefined : flattened(String(value), "Give a finite number or null.");
    }
    if (typeof value !== "object") {
      return flattened(
        value === undefined ? "undefined" : `a ${typeof value}`,
        "Give text, a number or null.",
      );
    }
    if (value instanceof Date && !Number.isNaN(+value)) return undefined;
    if (parents.includes(value)) return flattened("a cycle", "Select only the fields that matter.");
    if (parents.length >= MAX_DEPTH) {
      return `The value is nested deeper than the limit of ${MAX_DEPTH} levels. Select a smaller part of it.`;
    }
    const type = Array.isArray(value) ? "Array" : Object.prototype.toString.call(value).slice(8, -1);
    if (type !== "Object" && type !== "Array")
      return flattened(`a ${type}`, "Turn it into an array or an object.");
    if (type === "Object" && hidesItsData(value)) {
      const what = `an instance of ${value.constructor?.name || "a class"} with no public fields`;
      return flattened(what, "Return its data as a plain object, or give the class a toJSON.");
    }

    parents.push(value);
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      // An undefined property and an absent one are the same thing to a reader, so nothing is lost.
      if (item === undefined && type === "Object") continue;
      left -= typeof key === "string" ? key.length + 4 : 1;
      path.push(key);
      const fault = visit(item);
      if (fault !== undefined) return fault;
      path.pop();
    }
    parents.pop();
    return undefined;
  }
  return visit(root);
}
