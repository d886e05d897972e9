import { orThrow, WatchError } from "@watch/core";
import { quote, sameJson } from "@watch/core/internal";
import type * as z from "zod/mini";
import { parseStored } from "../model/format.ts";
import { checkName } from "../model/names.ts";
import { contendedError, fencedError, MAX_CONFLICTS, type Store, type Write } from "../ports/store.ts";

/** Reads, decides and commits, and starts again whenever someone else has committed first. */
export async function revise<Value>(
  { store, watch, epoch }: { store: Store; watch: string; epoch?: number | undefined },
  decide: () => Promise<{ result: Value; writes: readonly Write[] } | "conflict">,
): Promise<Value> {
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    const decided = await decide();
    if (decided === "conflict") continue;
    if (decided.writes.length === 0) return decided.result;
    const { outcome } = await store.commit(watch, decided.writes, epoch);
    if (outcome === "committed") return decided.result;
    if (outcome === "fenced") throw fencedError(watch);
  }
  throw contendedError(watch);
}

/** A versioned document that any process may edit. One that cannot be read is refused, and never overwritten. */
export class JsonDocument<Value extends { format: number }> {
  constructor(
    private readonly location: { store: Store; watch: string },
    private readonly name: string,
    private readonly schema: z.ZodMiniType<Value>,
    private readonly empty: Value,
  ) {}

  async read(): Promise<Value> {
    return (await this.#load()).value;
  }

  /** `change` runs again if another process commits first, so it must have no effects. Gives what was stored. */
  edit(change: (value: Value) => Value): Promise<Value> {
    return revise(this.location, async () => {
      const { value, version } = await this.#load();
      const next = change(value);
      const text = JSON.stringify(next, null, 2);
      const same = sameJson(JSON.parse(text), JSON.parse(JSON.stringify(value)));
      return { result: next, writes: same ? [] : [{ document: this.name, text, version }] };
    });
  }

  async #load(): Promise<{ value: Value; version?: string }> {
    const { store, watch } = this.location;
    const stored = await store.load(watch, this.name);
    if (!stored) return { value: this.empty };
    const where = store.locate?.(watch, this.name) ?? `${this.name} of ${watch}`;
    const reading = { schema: this.schema, format: this.empty.format, where };
    const value = readVersioned(stored.text, reading, "Repair it, or move it away to start afresh.");
    return { value, version: stored.version };
  }
}

/** What a stored JSON text holds. One that cannot be read throws an error that says the `fix`. */
export function readVersioned<Value>(
  text: string,
  expected: { schema: z.ZodMiniType<Value>; format: number; where: string },
  fix: string,
): Value {
  return orThrow(
    parseStored(text, expected).mapErr(({ code, message }) => new WatchError(code, `${message} ${fix}`)),
  );
}

/** Throws for a name that the store holds nothing under, so that a misspelt one is not taken for a new watch. */
export async function requireKnown(store: Store, watch: string): Promise<void> {
  if ((await store.list(orThrow(checkName(watch)))).length > 0) return;
  throw new WatchError(
    "unknown-watch",
    `The store has no watch named ${quote(watch)}. Check the name, or arm or start it first.`,
  );
}
