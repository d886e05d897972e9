import { orThrow, WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { MOVED } from "../decide/arming.ts";
import { endReceipts } from "../decide/receipts.ts";
import { loadBookkeeping, wholeText } from "../engine/stored-bookkeeping.ts";
import { BOOKKEEPING, checkName, EVIDENCE, isPartOfBookkeeping, JOURNAL, TICK_LOG } from "../model/names.ts";
import { type Claim, contendedError, IDLE_CLAIMANT, type Store, type Write } from "../ports/store.ts";

/**
 * Moves a watch that is not running to another store, with its ledger, its register, its inboxes and its open
 * asks. What is left behind is disarmed, so that only one of the two can run. If it is cut short, run it again.
 */
export function moveWatch(
  watch: string,
  { from, to }: { from: Store; to: Store },
): Promise<Result<{ documents: string[] }, WatchError>> {
  return toResult(async () => {
    if ((await from.list(orThrow(checkName(watch)))).length === 0)
      throw new WatchError("unknown-watch", `The store that it would leave has no watch named ${watch}.`);
    if (from === to) throw new WatchError("exists", `${watch} is in that store already.`);
    const claims: Claim[] = [];
    try {
      for (const store of [from, to]) claims.push(await claim(store, watch));
      return { documents: await copy(watch, from, to) };
    } finally {
      for (const held of claims) await held.release();
    }
  });
}

async function claim(store: Store, watch: string): Promise<Claim> {
  const claimed = await store.claim(watch, IDLE_CLAIMANT);
  if ("owner" in claimed)
    throw new WatchError("owned", `${watch} is running in ${claimed.owner}. Stop it, then move it.`);
  return claimed;
}

async function copy(watch: string, from: Store, to: Store): Promise<string[]> {
  const [source, target] = await Promise.all([loadBookkeeping(from, watch), loadBookkeeping(to, watch)]);
  if (source.book?.end?.reason === MOVED)
    throw new WatchError("moved", `${watch} has been moved out of that store already.`);

  // Listed after the bookkeeping is read, so that an event which is pushed meanwhile is copied or fails the last commit.
  const documents = await from.list(watch);
  const writes: Write[] = [];
  for (const document of documents.filter((name) => !isPartOfBookkeeping(name))) {
    const [stored, old] = await Promise.all([from.load(watch, document), to.load(watch, document)]);
    if (!stored || stored.text === old?.text) continue;
    if (old && target.book?.end?.reason !== MOVED) throw inTheWay(watch);
    writes.push({ document, text: stored.text, version: old?.version });
  }
  // It travels as one document. No sender is left, so a series of receipts ends here.
  const book = source.book && endReceipts(source.book).book;
  const text = book && wholeText(book);
  if (target.book && target.book.end?.reason !== MOVED && wholeText(target.book) !== text)
    throw inTheWay(watch);

  for (const log of [JOURNAL, EVIDENCE, TICK_LOG]) await copyLog(watch, log, from, to);
  const copied = await commit(
    to,
    watch,
    text === undefined ? writes : [...writes, { document: BOOKKEEPING, text, version: target.version }],
  );
  if (!book) return documents;
  const end = { event: "gone", reason: MOVED, at: Date.now() } as const;
  const leaving = { document: BOOKKEEPING, text: wholeText({ ...book, nextPollAt: null, end }) };
  const { outcome } = await from.commit(watch, [{ ...leaving, version: source.version }]);
  if (outcome === "committed") return documents;
  // The copy is out of date. It must not run, and the next try may overwrite it.
  await commit(to, watch, [{ ...leaving, version: copied.at(-1) }]);
  throw contendedError(watch);
}

const inTheWay = (watch: string) =>
  new WatchError(
    "exists",
    `The other store has a different watch named ${watch}, which a move would overwrite. Move that one away first.`,
  );

async function commit(store: Store, watch: string, writes: readonly Write[]): Promise<string[]> {
  const committed = await store.commit(watch, writes);
  if (committed.outcome !== "committed") throw contendedError(watch);
  return committed.versions;
}

/** A watch that moves back finds the start of its log already there. */
async function copyLog(watch: string, log: string, from: Store, to: Store): Promise<void> {
  let last: string | undefined;
  for await (const line of to.read(watch, log)) last = line;
  const lines: string[] = [];
  for await (const line of from.read(watch, log)) lines.push(line);
  await to.append(watch, log, lines.slice(last === undefined ? 0 : lines.lastIndexOf(last) + 1));
}
