import { clip, printable } from "@watch/core/internal";

/** Characters that a model reads and a person does not see. */
const INVISIBLE = /[\u200b\u2060-\u2064\u{e0000}-\u{e007f}]/gu;

const MAX_FIELD = 16_000;
const LONGEST_TEXT = 4000;
const SHORTEST_TEXT = 100;
const TEXT_PER_ITEM = 20;
/** More than any result has, so that only a table of names is ever cut. */
const MAX_KEYS = 50;

interface Cut {
  value: unknown;
  /** Whether anything was left out. */
  cut: boolean;
}

/** Spells out control and invisible characters. */
export function inert(text: string): string {
  return printable(text).replace(INVISIBLE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

/** A copy whose texts are inert and at most `max` long, and whose lists are short in proportion. */
export function inertJson(whole: unknown, max = Number.POSITIVE_INFINITY): Cut {
  let cut = false;
  const first = <Item>(items: Item[], most: number) => {
    cut ||= items.length > most;
    return items.slice(0, most);
  };
  const copy = (value: unknown): unknown => {
    if (typeof value === "string") {
      const text = inert(clip(value, max + 1));
      cut ||= text.length > max;
      return clip(text, max);
    }
    if (Array.isArray(value)) return first(value, max / TEXT_PER_ITEM).map(copy);
    if (typeof value !== "object" || value === null) return value;
    const entries = first(Object.entries(value), Math.max(MAX_KEYS, max / TEXT_PER_ITEM));
    return Object.fromEntries(entries.map(([key, item]) => [inert(key), copy(item)]));
  };
  const value = copy(whole);
  return { value, cut };
}

/** An inert copy that is cut shorter and shorter, keeping its shape, until it fits a model's context. */
export function bounded(whole: unknown): Cut {
  for (let max = LONGEST_TEXT; ; max = Math.floor(max / 2)) {
    const copy = inertJson(whole, max);
    if (max / 2 < SHORTEST_TEXT || JSON.stringify(copy.value ?? null).length <= MAX_FIELD) return copy;
  }
}
