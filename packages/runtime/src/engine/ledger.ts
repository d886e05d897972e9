import {
  type Archive,
  appendRetired,
  type Candidate,
  createLedger,
  type Ledger,
  orThrow,
  parseLedger,
  prune,
  type Retired,
  type RuleSet,
  renderLedger,
  WatchError,
} from "@watch/core";
import { isWatchError, own, withSentLine } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import { type Reconciled, reconcile } from "../decide/reconcile.ts";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import type { Declaring } from "../model/declared-lines.ts";
import { LEDGER, RETIRED } from "../model/names.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Store, Stored, Write } from "../ports/store.ts";
import { revise } from "./documents.ts";
import type { Writer } from "./writer.ts";

/** One watch's ledger in a store. */
export interface LedgerLocation {
  store: Store;
  watch: string;
  rules: RuleSet<unknown>;
  /** The owner's, when the owner is writing. */
  epoch?: number | undefined;
}

export interface LoadedLedger {
  ledger: Ledger;
  /** `undefined` when there is no file yet, and `ledger` is a new one. */
  stored: Stored | undefined;
}

interface Edited {
  ledger: Ledger;
  retired: readonly Retired[];
}

/** Reads the ledger afresh, and gives one that is the caller's own. Damage is an error value; a store that cannot be reached throws. */
export async function readStoredLedger(
  { store, watch, rules }: LedgerLocation,
  parse: (text: string, rules: RuleSet<unknown>) => Result<Ledger, WatchError> = parseLedger,
): Promise<Result<LoadedLedger, WatchError>> {
  try {
    const stored = await store.load(watch, LEDGER);
    if (!stored) return ok({ ledger: createLedger(watch, rules), stored });
    return parse(stored.text, rules).map((ledger) => ({ ledger, stored }));
  } catch (thrown) {
    if (isWatchError(thrown) && ["too-large", "not-a-file"].includes(thrown.code)) return err(thrown);
    throw thrown;
  }
}

let last: { text: string; rules: RuleSet<unknown>; parsed: Result<Ledger, WatchError> } | undefined;

/**
 * A pass reads its ledger several times, and parsing is most of the cost. The guard rests on what this gives, so
 * only the copies that `linesOf` makes of it may reach a caller.
 */
function parseShared(text: string, rules: RuleSet<unknown>): Result<Ledger, WatchError> {
  if (text !== last?.text || rules !== last.rules) last = { text, rules, parsed: parseLedger(text, rules) };
  return last.parsed;
}

/** The writes that save an edited ledger. What was retired goes first, so that a crash cannot lose it. */
async function ledgerWrites(
  { store, watch }: LedgerLocation,
  stored: Stored | undefined,
  { text, retired }: { text: string; retired: readonly Retired[] },
): Promise<Write[]> {
  const writes = text === stored?.text ? [] : [{ document: LEDGER, text, version: stored?.version }];
  if (retired.length === 0) return writes;
  const old = await store.load(watch, RETIRED);
  return [
    { document: RETIRED, text: orThrow(appendRetired(old?.text, retired)), version: old?.version },
    ...writes,
  ];
}

/** Makes one edit to a fresh read, safely beside other writers. If `edit` refuses, nothing is written. */
export function reviseLedger<Made extends Edited, Refused>(
  file: LedgerLocation,
  edit: (ledger: Ledger) => Result<Made, Refused>,
): Promise<Result<Made, Refused>> {
  return revise<Result<Made, Refused>>(file, async () => {
    const { ledger, stored } = orThrow(await readStoredLedger(file));
    const result = edit(ledger);
    if (result.isErr()) return { result, writes: [] };
    const save = { text: renderLedger(result.value.ledger), retired: result.value.retired };
    return { result, writes: await ledgerWrites(file, stored, save) };
  });
}

/** Sends a refused line to its destination: the rule set's own, or else a Markdown file beside the ledger. */
export async function sendLine(
  file: LedgerLocation,
  destination: string,
  line: Candidate,
  now: number,
): Promise<void> {
  if (destination === "dropped") return;
  const send = own(file.rules.destinations, destination === "memory" ? "instrument" : destination);
  if (send) return void (await send(line));
  const document = `${destination}.md`;
  await revise(file, async () => {
    const old = await file.store.load(file.watch, document);
    const text = withSentLine(old?.text, destination, line, now);
    return {
      result: undefined,
      writes: text === old?.text ? [] : [{ document, text, version: old?.version }],
    };
  });
}

const archiveOf = (day: string) => `archive/${day}.md`;

/** Moves `retired.md` to the archive, and gives how many lines went to each archive document. */
export function pruneLedger(file: LedgerLocation): Promise<Record<string, number>> {
  const { store, watch, epoch } = file;
  return revise(file, async () => {
    const old = await store.load(watch, RETIRED);
    if (!old) return { result: {}, writes: [] };
    const versions = new Map<string, string | undefined>();
    const archive: Archive = {
      async read(day) {
        const stored = await store.load(watch, archiveOf(day));
        versions.set(day, stored?.version);
        return stored?.text;
      },
      async write(day, text) {
        const { outcome } = await store.commit(
          watch,
          [{ document: archiveOf(day), text, version: versions.get(day) }],
          epoch,
        );
        if (outcome !== "committed")
          throw new WatchError(outcome, `Another process is pruning ${watch}. Try again.`);
      },
    };
    const pruned = await prune(old.text, archive);
    if (pruned.isErr() && pruned.error.code === "conflict") return "conflict";
    const { retired: text, moved } = orThrow(pruned);
    const result = Object.fromEntries(Object.entries(moved).map(([day, lines]) => [archiveOf(day), lines]));
    return { result, writes: text === old.text ? [] : [{ document: RETIRED, text, version: old.version }] };
  });
}

/** The texts of the archives and of `retired.md`, oldest first. */
export async function loadHistory({ store, watch }: LedgerLocation): Promise<string[]> {
  // Read first, so that a prune meanwhile can show an entry twice but never hide one.
  const retired = await store.load(watch, RETIRED);
  const texts: string[] = [];
  for (const document of await store.list(watch)) {
    if (document.startsWith("archive/")) texts.push((await store.load(watch, document))?.text ?? "");
  }
  return [...texts, retired?.text ?? ""];
}

export function ledgerOf({ store, watch, epoch }: Writer, { rules }: Pick<Runbook, "rules">): LedgerLocation {
  return { store, watch, epoch, rules };
}

/** Commits a decision that rests on a fresh read of the ledger. It is given `reconcile` for that read, and the ledger is saved if it says so. */
export function updateWithLedger<Made extends Decision & Pick<Reconciled, "save">>(
  writer: Writer,
  runbook: Declaring,
  decide: (book: Bookkeeping, now: number, sync: (book: Bookkeeping) => Reconciled) => Made,
): Promise<Made> {
  const file = ledgerOf(writer, runbook);
  const location = writer.store.locate?.(writer.watch, LEDGER) ?? "the store";
  return writer.updateWith({
    read: () => readStoredLedger(file, parseShared),
    decide(book, loaded, now) {
      const read = loaded.map(({ ledger, stored }) => ({ ledger, text: stored?.text }));
      return decide(book, now, (decided) => reconcile(decided, runbook, { read, location }, now));
    },
    writes: async ({ save }, loaded) =>
      save && loaded.isOk() ? ledgerWrites(file, loaded.value.stored, save) : [],
  });
}

/** Brings the ledger and the bookkeeping into step with each other, and gives the ledger. */
export async function syncLedger(writer: Writer, runbook: Declaring): Promise<Result<Ledger, WatchError>> {
  return (await updateWithLedger(writer, runbook, (book, _now, sync) => sync(book))).ledger;
}

/** Commits the change with which a process takes up a watch. A watch that has no ledger gets one in the same commit. */
export async function takeUp(
  writer: Writer,
  runbook: Declaring,
  change: (book: Bookkeeping, now: number) => Bookkeeping,
): Promise<void> {
  if (writer.book.hasLedger) await writer.update((book, now) => ({ book: change(book, now) }));
  else
    await updateWithLedger(writer, runbook, (book, now, sync) => ({
      ...sync(change(book, now)),
      lazy: false,
    }));
}

const PRUNE_AT = 1024 * 1024;

/** After a pass: prunes if it was quiet or much is retired. */
export async function pruneIfDue(writer: Writer, runbook: Declaring, quiet: boolean): Promise<void> {
  if (quiet || ((await writer.store.load(writer.watch, RETIRED))?.text.length ?? 0) >= PRUNE_AT)
    await pruneLedger(ledgerOf(writer, runbook));
}
