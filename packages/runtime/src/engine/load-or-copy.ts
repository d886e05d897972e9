import type { WatchError } from "@watch/core";
import type { Result } from "neverthrow";
import { copyOf } from "../model/names.ts";
import type { Store } from "../ports/store.ts";

/** A document that could not be read, and why. */
export interface Damage {
  document: string;
  text: string;
  reason: string;
}

type Read<Value> = (text: string) => Result<Value, WatchError> | Promise<Result<Value, WatchError>>;

/** Reads a document or, if it is missing or damaged, its copy. The `version` is always that of the document. */
export async function loadOrCopy<Value>(
  store: Store,
  watch: string,
  name: string,
  read: Read<Value>,
): Promise<{ value?: Value; version: string | undefined; damaged: Damage[] }> {
  const main = await store.load(watch, name);
  const damaged: Damage[] = [];
  for (const document of [name, copyOf(name)]) {
    const stored = document === name ? main : document && (await store.load(watch, document));
    if (!document || !stored) continue;
    const result = await read(stored.text);
    if (result.isOk()) return { value: result.value, version: main?.version, damaged };
    damaged.push({ document, text: stored.text, reason: result.error.message });
  }
  return { version: main?.version, damaged };
}
