import type { WatchError } from "@watch/core";
import { fail } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { BOOKKEEPING_FORMAT, type Bookkeeping, bookkeepingSchema } from "../model/bookkeeping.ts";
import { parseStored } from "../model/format.ts";
import { placesSchema, putBack, takeLongTexts } from "../model/long-texts.ts";
import { BOOKKEEPING, textName } from "../model/names.ts";
import { contendedError, MAX_CONFLICTS, type Store, type Write } from "../ports/store.ts";
import { type Damage, loadOrCopy } from "./load-or-copy.ts";
import { loadReceipts } from "./receipts.ts";

/** How the bookkeeping lies in a store: one document, its long texts, and the receipts that came after it. */

const storedSchema = z.extend(bookkeepingSchema, { texts: z.optional(placesSchema) });

/** A slot that the stored bookkeeping refers to. It has no `text` if it was damaged, so that it is written afresh. */
interface Slot {
  slot: number;
  tag: string;
  text?: string;
}

export interface Loaded {
  /** `undefined` if there is none that can be read. */
  book: Bookkeeping | undefined;
  version: string | undefined;
  texts: Slot[];
  /** What could not be read. Whoever writes next must keep it. */
  damaged: Damage[];
}

/** Reads the bookkeeping, falling back to its last good copy. It writes nothing, and throws for a newer format. */
export async function loadBookkeeping(store: Store, watch: string): Promise<Loaded> {
  const expected = { schema: storedSchema, format: BOOKKEEPING_FORMAT, where: `The bookkeeping of ${watch}` };
  const read = async (text: string) => {
    const parsed = parseStored(text, expected);
    return parsed.isOk() ? withLongTexts(store, watch, parsed.value) : fail("damaged", parsed.error.message);
  };
  for (let tries = 0; tries < MAX_CONFLICTS; tries++) {
    const { value, version, damaged } = await loadOrCopy(store, watch, BOOKKEEPING, read);
    const later = value && (await loadReceipts(store, watch, value.book));
    const all = [...damaged, ...(value?.damaged ?? []), ...(later?.damaged ?? [])];
    // A slot that does not fit may only have been used again since the bookkeeping was read.
    if (all.length === 0 || (await store.load(watch, BOOKKEEPING))?.version === version)
      return { book: later?.book, version, texts: value?.texts ?? [], damaged: all };
  }
  throw contendedError(watch);
}

async function withLongTexts(
  store: Store,
  watch: string,
  { texts: places = [], ...book }: z.infer<typeof storedSchema>,
): Promise<Result<{ book: Bookkeeping; texts: Slot[]; damaged: Damage[] }, WatchError>> {
  const texts: Slot[] = [];
  const damaged: Damage[] = [];
  for (const { slot, tag, length, paths } of places) {
    const lost = fail("damaged", `${textName(slot)} of ${watch} is not the text that its bookkeeping names.`);
    const found = await loadOrCopy(store, watch, textName(slot), (stored) =>
      stored.startsWith(`${tag}\n`) && stored.length === tag.length + 1 + length
        ? ok(stored.slice(tag.length + 1))
        : lost,
    );
    const text = found.value;
    if (text === undefined || !paths.every((path) => putBack(book, path, text))) return lost;
    texts.push({ slot, tag, ...(found.version !== undefined && found.damaged.length === 0 && { text }) });
    damaged.push(...found.damaged);
  }
  return ok({ book, texts, damaged });
}

/** The oldest format that can hold it, so that an older version still opens a watch that needs nothing new. */
const formatOf = ({ receipts }: Bookkeeping, slots: number) =>
  receipts || slots > 0 ? BOOKKEEPING_FORMAT : 1;

/** The bookkeeping as one document, with its long texts inside. */
export function wholeText(book: Bookkeeping): string {
  return JSON.stringify({ ...book, format: formatOf(book, 0) });
}

/**
 * The writes that replace what was loaded. A new text goes first, and into a slot that the stored bookkeeping does
 * not use, so a crash at any point leaves that whole.
 */
export async function bookkeepingWrites(
  store: Store,
  watch: string,
  book: Bookkeeping,
  stored: Pick<Loaded, "version" | "texts">,
): Promise<{ writes: Write[]; texts: Slot[] }> {
  const { rest, texts: long } = takeLongTexts(book);
  const used = new Set(stored.texts.map(({ slot }) => slot));
  const writes: Write[] = [];
  const texts: Slot[] = [];
  const places: z.infer<typeof placesSchema> = [];
  for (const [text, paths] of long) {
    let kept = stored.texts.find((one) => one.text === text);
    if (!kept) {
      let slot = 0;
      while (used.has(slot)) slot++;
      used.add(slot);
      kept = { slot, tag: crypto.randomUUID(), text };
      const document = textName(slot);
      const version = (await store.load(watch, document))?.version;
      writes.push({ document, text: `${kept.tag}\n${text}`, version });
    }
    texts.push(kept);
    places.push({ slot: kept.slot, tag: kept.tag, length: text.length, paths });
  }
  const main = {
    ...rest,
    format: formatOf(book, places.length),
    ...(places.length > 0 && { texts: places }),
  };
  return {
    writes: [...writes, { document: BOOKKEEPING, text: JSON.stringify(main), version: stored.version }],
    texts,
  };
}
