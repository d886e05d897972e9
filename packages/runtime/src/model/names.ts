import type { WatchError } from "@watch/core";
import { fail, formatTime, quote } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";

export const BOOKKEEPING = "bookkeeping.json";
/** A store whose documents can be damaged, as files can, keeps this beside the bookkeeping. */
export const BOOKKEEPING_COPY = "bookkeeping.copy.json";
export const LEDGER = "ledger.md";
export const RETIRED = "retired.md";
export const SUMMARY = "scorebook.json";
export const PROPOSALS = "proposals.json";
export const UNGRADED = "ungraded.json";
export const EVIDENCE = "evidence";
export const INSTANCE = "instance.json";
export const JOURNAL = "journal";
export const TICK_LOG = "tick";

/** A store cannot delete, so these are numbered, and a number is used again once nothing refers to it. */
export const textName = (slot: number) => `texts/${slot}.txt`;
export const receiptsName = (page: number) => `receipts/${page}.json`;

/** Whether a document is the bookkeeping, a part that is stored beside it, or a copy of either. */
export function isPartOfBookkeeping(document: string): boolean {
  return copyOf(document) !== undefined || isCopy(document);
}

/** The second copy that a store keeps of a document if its documents can be damaged. Most have none. */
export function copyOf(document: string): string | undefined {
  if (document === BOOKKEEPING) return BOOKKEEPING_COPY;
  return /^(texts|receipts)\/\d+\.\w+$/.test(document) ? document.replace(".", ".copy.") : undefined;
}

/** Whether a document is the copy of another. */
export function isCopy(document: string): boolean {
  return copyOf(document.replace(".copy.", ".")) === document;
}

/** A name is also a folder's, so it cannot start with a dot. */
export function checkName(name: string): Result<string, WatchError> {
  if (typeof name === "string" && /^(?!__)[a-z0-9_][a-z0-9._-]{0,63}$/.test(name)) return ok(name);
  const rule =
    'Use 1 to 64 characters of a-z 0-9 . _ -, starting with a letter or a digit, such as "deploy".';
  return fail("bad-name", `${quote(String(name))} is not a watch's name. ${rule}`);
}

/** Where a document that could not be read is kept. */
export function damagedName(document: string, now: number): string {
  return `damaged/${formatTime(now).replaceAll(":", "")}-${document}`;
}
