import { type Receipt, receiptSchema } from "@watch/ping/internal";
import * as z from "zod/mini";
import { withReceipts } from "../decide/receipts.ts";
import { BOOKKEEPING_FORMAT, type Bookkeeping } from "../model/bookkeeping.ts";
import { parseStored } from "../model/format.ts";
import { receiptsName } from "../model/names.ts";
import type { Store } from "../ports/store.ts";
import { type Damage, loadOrCopy } from "./load-or-copy.ts";

/** A receipt rewrites only its page. A new series writes over the pages of the last. */
const PAGE = 32;
const MAX_PAGES = 128;

const pageSchema = z.object({ series: z.string(), receipts: z.array(receiptSchema) });

/** One series of receipts, as its sender writes it. */
export class ReceiptLog {
  readonly series: string = crypto.randomUUID();
  readonly receipts: Receipt[] = [];
  #version: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly watch: string,
  ) {}

  /** Gives `false` if the series is full or the store does not take it. The commit that is made instead says why. */
  async add(receipt: Receipt, epoch: number | undefined): Promise<boolean> {
    const { store, watch, series } = this;
    const page = Math.floor(this.receipts.length / PAGE);
    if (page >= MAX_PAGES) return false;
    const document = receiptsName(page);
    const receipts = [...this.receipts.slice(page * PAGE), receipt];
    const text = JSON.stringify({ format: BOOKKEEPING_FORMAT, series, receipts });
    try {
      const version = receipts.length > 1 ? this.#version : (await store.load(watch, document))?.version;
      const committed = await store.commit(watch, [{ document, text, version }], epoch);
      if (committed.outcome !== "committed") return false;
      this.#version = committed.versions[0];
    } catch {
      return false;
    }
    this.receipts.push(receipt);
    return true;
  }
}

/** Adds the receipts that were stored after the bookkeeping was. The sends of a page that is lost are made again. */
export async function loadReceipts(
  store: Store,
  watch: string,
  book: Bookkeeping,
): Promise<{ book: Bookkeeping; damaged: Damage[] }> {
  const damaged: Damage[] = [];
  if (!book.receipts) return { book, damaged };
  const { series, taken } = book.receipts;
  const expected = { schema: pageSchema, format: BOOKKEEPING_FORMAT, where: `A page of ${watch}'s receipts` };
  const next: Receipt[] = [];
  let end = taken;
  for (let page = Math.floor(taken / PAGE); page < MAX_PAGES; page++) {
    const found = await loadOrCopy(store, watch, receiptsName(page), (text) => parseStored(text, expected));
    const lost = !found.value && found.damaged.length > 0;
    if (!lost && found.value?.series !== series) break;
    const reach = page * PAGE + (found.value?.receipts.length ?? PAGE);
    if (reach <= end) continue;
    next.push(...(found.value?.receipts.slice(Math.max(0, taken - page * PAGE)) ?? []));
    damaged.push(...found.damaged);
    end = reach;
  }
  return { book: withReceipts(book, next, end - taken), damaged };
}
