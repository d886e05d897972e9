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
import { LEDGER, RETIRED } from "../store/names.ts";
import { revise } from "../store/revise.ts";
import type { Store, Stored, Write } from "../store/store.ts";

/** One watch's ledger in a store. */
export interface LedgerHome {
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
}: LedgerHome): Promise<Result<LoadedLedger, WatchError>> {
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
  { store, watch }: LedgerHome,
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
  home: LedgerHome,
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
  home: LedgerHome,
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
export function pruneLedger(home: LedgerHome): Promise<Record<string, number>> {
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
export async function loadHistory({ store, watch }: LedgerHome): Promise<string[]> {
  // Read first, so that a prune meanwhile can show an entry twice but never hide one.
  const retired = await store.load(watch, RETIRED);
  const texts: string[] = [];
  for (const document of await store.list(watch)) {
    if (document.startsWith("archive/")) texts.push((await store.load(watch, document))?.text ?? "");
  }
  return [...texts, retired?.text ?? ""];
}
