import { orThrow, WatchError } from "@watch/core";
import { hideCredentials, messageOf, quote, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { parseStored } from "../../model/format.ts";
import { contendedError, MAX_CONFLICTS } from "../../ports/store.ts";

/** All that `kvStore` needs of a database. Reads must see every write that has finished. */
export interface KeyValue {
  /** The text under a key, exactly as it was set, or nothing if there is none. */
  get(key: string): string | null | undefined | Promise<string | null | undefined>;
  /** Atomically sets a key if it holds `expected`, where `undefined` means absent. Says whether it did. */
  compareAndSet(key: string, expected: string | undefined, next: string): boolean | Promise<boolean>;
}

/** A key, and the shape of what it holds. */
export interface Cell<Value> {
  read(): Promise<Value | undefined>;
  /** Decides again whenever someone else has written first. Without a `next`, nothing is written. */
  change<Outcome>(
    decide: (value: Value | undefined) => Changed<Value, Outcome> | Promise<Changed<Value, Outcome>>,
  ): Promise<Outcome>;
}

interface Changed<Value, Outcome> {
  next?: Value | undefined;
  result: Outcome;
}

export type Cells = <Value extends object>(key: string, schema: z.ZodMiniType<Value>) => Cell<Value>;

const FORMAT = 1;
const formatSchema = z.object({ format: z.literal(FORMAT) });
const gotSchema = z.nullish(z.string("expected the stored text. Turn off the client's JSON parsing"));
const setSchema = z.boolean("expected true or false");

/** Gives typed access to the keys under a prefix. A value that does not fit is refused, and so never overwritten. */
export function cellsOf(kv: KeyValue, prefix: string): Cells {
  return (name, schema) => {
    const key = prefix + name;
    const get = async () => (await ask("get", key, gotSchema, () => kv.get(key))) ?? undefined;
    const parse = (text: string | undefined) => (text === undefined ? text : parseValue(key, text, schema));
    return {
      read: async () => parse(await get()),
      async change(decide) {
        for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
          const old = await get();
          const { next, result } = await decide(parse(old));
          if (!next) return result;
          const text = JSON.stringify({ format: FORMAT, ...next });
          if (await ask("compareAndSet", key, setSchema, () => kv.compareAndSet(key, old, text)))
            return result;
        }
        throw contendedError(`the key ${quote(key)}`);
      },
    };
  };
}

async function ask<Reply>(method: string, key: string, schema: z.ZodMiniType<Reply>, call: () => unknown) {
  const what = `The store's ${method} of ${quote(key)}`;
  let reply: unknown;
  try {
    reply = await call();
  } catch (thrown) {
    throw new WatchError("store-failed", `${what} failed: ${hideCredentials(messageOf(thrown))}`);
  }
  return orThrow(validate(schema, reply, "store-failed", what));
}

function parseValue<Value>(key: string, text: string, schema: z.ZodMiniType<Value>): Value {
  const where = `The key ${quote(key)}`;
  const parsed = parseStored(text, { schema: z.intersection(formatSchema, schema), format: FORMAT, where });
  if (parsed.isOk()) return parsed.value;
  const message = `${where} holds something that this store did not write, and is left as it is. Restore it, delete it, or use another prefix.`;
  throw new WatchError("damaged", message);
}
