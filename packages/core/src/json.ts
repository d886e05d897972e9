import stringify from "fast-json-stable-stringify";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { fail, type WatchError } from "./error.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export const MAX_DEPTH = 200;

/** JSON with sorted keys. Refuses any value that `JSON.stringify` would silently flatten. */
export function stableJson(value: unknown): Result<string, WatchError> {
  const fault = findFault(value, [], []);
  return fault === undefined ? ok(stringify(value)) : fail("not-json", fault);
}

export const jsonSchema = z.custom<Json>((value) => findFault(value, [], []) === undefined, "expected JSON");

export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || stringify(a) === stringify(b);
}

/** What a stored text holds, or `undefined` if it is torn. An editor's byte order mark is no damage. */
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

function findFault(value: unknown, path: string[], parents: object[]): string | undefined {
  const flattened = (what: string, fix: string) =>
    `${["value", ...path].join(".")} is ${what}, which JSON cannot hold. ${fix}`;

  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") {
    return Number.isFinite(value) ? undefined : flattened(String(value), "Give a finite number or null.");
  }
  if (typeof value !== "object") {
    return flattened(value === undefined ? "undefined" : `a ${typeof value}`, "Give text, a number or null.");
  }
  if (value instanceof Date && !Number.isNaN(+value)) return undefined;
  if (parents.includes(value)) return flattened("a cycle", "Select only the fields that matter.");
  if (parents.length >= MAX_DEPTH) {
    return `The value is nested deeper than the limit of ${MAX_DEPTH} levels. Select a smaller part of it.`;
  }
  const type = Object.prototype.toString.call(value).slice(8, -1);
  if (type !== "Object" && type !== "Array")
    return flattened(`a ${type}`, "Turn it into an array or an object.");

  parents.push(value);
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    // An undefined property and an absent one are the same thing to a reader, so nothing is lost.
    if (item === undefined && type === "Object") continue;
    path.push(String(key));
    const fault = findFault(item, path, parents);
    if (fault !== undefined) return fault;
    path.pop();
  }
  parents.pop();
  return undefined;
}
