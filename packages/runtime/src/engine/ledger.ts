import {
  type Archive,
  appendRetired,
  type Candidate,
  createLedger,
  type Ledger,
  linesOf,
  orThrow,
  parseLedger,
  prune,
  type Retired,
  type RuleSet,
  renderLedger,
  WatchError,
} from "@watch/core";
import {
  applyEdits,
  exceedsBytes,
  isWatchError,
  MAX_LEDGER_BYTES,
  own,
  ownKey,
  withSentLine,
} from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import { reconcileInterventions } from "../decide/interventions.ts";
import { pingLine } from "../decide/ping-lines.ts";
import { damaged, resume, type Synced } from "../decide/reconcile.ts";
import { declareLines } from "../model/declared-lines.ts";
import type { Entry } from "../model/journal.ts";
import { LEDGER, RETIRED } from "../model/names.ts";
import type { Store, Stored, Write } from "../ports/store.ts";
import { revise } from "./documents.ts";
import type { Run } from "./watch.ts";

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

/** A pass reads its ledger several times, and parsing is most of the cost. The text is still read and compared each time. */
let last: { text: string; rules: RuleSet<unknown>; ledger: Ledger } | undefined;

/** Reads the ledger afresh. Damage is an error value; a store that cannot be reached throws. */
export async function readStoredLedger({
  store,
  watch,
  rules,
}: LedgerLocation): Promise<Result<LoadedLedger, WatchError>> {
  try {
    const stored = await store.load(watch, LEDGER);
    if (!stored) return ok({ ledger: createLedger(watch, rules), stored });
    if (stored.text === last?.text && rules === last.rules) return ok({ ledger: last.ledger, stored });
    return parseLedger(stored.text, rules).map((ledger) => {
      last = { text: stored.text, rules, ledger };
      return { ledger, stored };
    });
  } catch (thrown) {
    if (isWatchError(thrown) && ["too-large", "not-a-file"].includes(thrown.code)) return err(thrown);
    throw thrown;
  }
}

/** The writes that save an edited ledger. What was retired goes first, so that a crash cannot lose it. */
export async function ledgerWrites(
  { store, watch }: LedgerLocation,
  stored: Stored | undefined,
  edited: Edited,
): Promise<Write[]> {
  const text = renderLedger(edited.ledger);
  const writes = text === stored?.text ? [] : [{ document: LEDGER, text, version: stored?.version }];
  if (edited.retired.length === 0) return writes;
  const old = await store.load(watch, RETIRED);
  return [
    { document: RETIRED, text: orThrow(appendRetired(old?.text, edited.retired)), version: old?.version },
    ...writes,
  ];
}

/** Makes one edit to a fresh read, safely beside other writers. If `edit` refuses, nothing is written. */
export function reviseLedger<Made extends Edited, Refused>(
  home: LedgerLocation,
  edit: (ledger: Ledger) => Result<Made, Refused>,
): Promise<Result<Made, Refused>> {
  return revise(home, async () => {
    const { ledger, stored } = orThrow(await readStoredLedger(home));
    const result = edit(ledger);
    return { result, writes: result.isOk() ? await ledgerWrites(home, stored, result.value) : [] };
  });
}

/** Sends a refused line to its home: the rule set's own, or else a Markdown file beside the ledger. */
export async function sendLine(
  home: LedgerLocation,
  destination: string,
  line: Candidate,
  now: number,
): Promise<void> {
  if (destination === "dropped") return;
  const send = own(home.rules.destinations, destination === "memory" ? "instrument" : destination);
  if (send) return void (await send(line));
  const document = `${destination}.md`;
  await revise(home, async () => {
    const old = await home.store.load(home.watch, document);
    const text = withSentLine(old?.text, destination, line, now);
    return {
      result: undefined,
      writes: text === old?.text ? [] : [{ document, text, version: old?.version }],
    };
  });
}

const archiveOf = (day: string) => `archive/${day}.md`;

/** Moves `retired.md` to the archive, and gives how many lines went to each archive document. */
export function pruneLedger(home: LedgerLocation): Promise<Record<string, number>> {
  const { store, watch, epoch } = home;
  return revise(home, async () => {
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

/** Applies the committed edits to a fresh read of the ledger, takes in what people did to it, and gives the result. */
export async function syncLedger({ writer, home, runbook }: Run): Promise<Result<Ledger, WatchError>> {
  const synced = await writer.update(async (before, now): Promise<Synced> => {
    const loaded = await readStoredLedger(home);
    if (loaded.isErr()) return damaged(before, loaded.error, home, now);
    const { ledger, stored } = loaded.value;
    if (!stored && before.hasLedger) {
      const message =
        "The ledger is missing. Restore it from a copy, or start a new one with `watchctl ledger add`.";
      return damaged(before, new WatchError("damaged-ledger", message), home, now);
    }

    const resumed = resume(before, ledger, now);
    const first = applyEdits(ledger, resumed.book.edits, now, home.rules);
    const lines = linesOf(first.ledger);
    const keys = new Set(lines.map(({ key }) => key));
    const unlisted = resumed.book.pings.incidents.filter(
      ({ message }) => !keys.has(ownKey("ping", message.key)),
    );
    const declared = declareLines(reconcileInterventions(resumed.book, lines, now), runbook, lines, now);
    const second = applyEdits(
      first.ledger,
      [...declared.edits, ...unlisted.map((open) => pingLine(open, resumed.book.pings))],
      now,
      home.rules,
    );

    const writes = await ledgerWrites(home, stored, {
      ledger: second.ledger,
      retired: [...first.retired, ...second.retired],
    });
    if (writes.some(({ document, text }) => document === LEDGER && exceedsBytes(text, MAX_LEDGER_BYTES))) {
      const message =
        "The ledger is full: its next lines would take it over the limit of 32 MiB. Retire some.";
      return damaged(before, new WatchError("ledger-too-large", message), home, now);
    }
    const overruled = first.overruled.map(
      ({ key }): Entry => ({
        event: "refused",
        what: key,
        code: "file-wins",
        reason: "Someone changed that line meanwhile.",
      }),
    );
    const lazy = declared.book === before && writes.length + before.edits.length === 0;
    const book = lazy ? before : { ...declared.book, edits: [] };
    return {
      book,
      writes,
      journal: [...(resumed.journal ?? []), ...overruled],
      lazy,
      ledger: ok(second.ledger),
    };
  });
  return synced.ledger;
}

const PRUNE_AT = 1024 * 1024;

/** After the commit: writes the ledger, and prunes if the pass was quiet or much is retired. */
export async function writeLedger(run: Run, quiet: boolean): Promise<void> {
  const { store, watch } = run.home;
  if ((await syncLedger(run)).isErr()) return;
  if (quiet || ((await store.load(watch, RETIRED))?.text.length ?? 0) >= PRUNE_AT)
    await pruneLedger(run.home);
}
