import { WatchError } from "@watch/core";
import { fail, messageOf, validate } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { BOOKKEEPING, BOOKKEEPING_COPY } from "../store/names.ts";
import type { Store } from "../store/store.ts";
import { BOOKKEEPING_FORMAT, type Bookkeeping, bookkeepingSchema } from "./bookkeeping.ts";

export interface Loaded {
  /** `undefined` if there is none that can be read. */
  book: Bookkeeping | undefined;
  version: string | undefined;
  /** What could not be read. Whoever writes next must keep it. */
  damaged: { document: string; text: string; reason: string }[];
}

/** Reads the bookkeeping, falling back to its last good copy. It writes nothing, and throws for a newer format. */
export async function loadBookkeeping(store: Store, watch: string): Promise<Loaded> {
  const main = await store.load(watch, BOOKKEEPING);
  const loaded: Loaded = { book: undefined, version: main?.version, damaged: [] };
  for (const document of [BOOKKEEPING, BOOKKEEPING_COPY]) {
    const stored = document === BOOKKEEPING ? main : await store.load(watch, document);
    if (!stored) continue;
    const book = parseBookkeeping(stored.text, watch);
    if (book.isOk()) return { ...loaded, book: book.value };
    loaded.damaged.push({ document, text: stored.text, reason: book.error.message });
  }
  return loaded;
}

const formatSchema = z.object({ format: z.number() });

function parseBookkeeping(text: string, watch: string): Result<Bookkeeping, WatchError> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (thrown) {
    return fail("damaged", text.trim() === "" ? "It is empty." : `It is not JSON (${messageOf(thrown)}).`);
  }
  const format = formatSchema.safeParse(json).data?.format ?? BOOKKEEPING_FORMAT;
  if (format > BOOKKEEPING_FORMAT) {
    const message = `The bookkeeping of ${watch} is in format ${format}, which is newer than this version reads (${BOOKKEEPING_FORMAT}). Upgrade watch.`;
    throw new WatchError("newer-format", message);
  }
  return validate(bookkeepingSchema, json, "damaged", "It is not valid");
}
