import { type DraftBasics, type Ledger, linesOf, orThrow, type RuleSet, WatchError } from "@watch/core";
import { decideRecord, type Edit, type Hide, quote } from "@watch/core/internal";
import type { Bookkeeping } from "../model/bookkeeping.ts";

/** What an agent has learned in a pass, as edits for the commit that ends it. A line that the rules refuse throws. */

const AGENT = "agent";

export interface Lesson {
  /** What the last action turned out to mean. */
  meant: string;
  /** Whether the watched system or the agent should change. */
  for?: "system" | "agent" | undefined;
}

export interface Admitting {
  ledger: Ledger;
  rules: RuleSet<unknown>;
  hide: Hide;
  now: number;
}

function admitted(draft: DraftBasics & { class: string; fields?: object }, admitting: Admitting): Edit {
  const { ledger, rules, now } = admitting;
  const lineAt = (key: string) => linesOf(ledger).find((line) => line.key === key);
  const decided = decideRecord(lineAt, draft, now, rules).mapErr(
    ({ code, message }) =>
      new WatchError(code, `The line ${quote(draft.key)} is refused, so the pass is still open. ${message}`),
  );
  return orThrow(decided).edit;
}

/** They stand on the agent's word, so none can replace an exempt line of the operator's. */
export function trapEdits(traps: Readonly<Record<string, string>>, admitting: Admitting): Edit[] {
  return Object.entries(traps).map(([key, text]) =>
    admitted({ class: "trap", key, text: admitting.hide(text), source: AGENT, by: AGENT }, admitting),
  );
}

/** Puts the lesson in the pass records that the open pass holds. They reach the ledger only if that pass completes. */
export function withLesson(book: Bookkeeping, lesson: Lesson, admitting: Admitting): Bookkeeping {
  const { lease } = book;
  if (!lease?.board?.records.length)
    throw new WatchError(
      "no-outcome",
      "A lesson belongs to the pass that shows an action's outcome, and this one shows none. End it without the lesson.",
    );
  const learned = { meant: admitting.hide(lesson.meant), ...(lesson.for && { lesson: lesson.for }) };
  const records = lease.board.records.map((edit) => {
    if (!edit.line) return edit;
    const { key, text, fields } = edit.line;
    const { line } = admitted({ class: "pass", key, text, fields: { ...fields, ...learned } }, admitting);
    return { key, line };
  });
  return { ...book, lease: { ...lease, board: { ...lease.board, records } } };
}
