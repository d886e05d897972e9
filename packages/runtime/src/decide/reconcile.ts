import { type Ledger, linesOf, type Retired, renderLedger, WatchError } from "@watch/core";
import {
  applyEdits,
  exceedsBytes,
  MAX_LEDGER_BYTES,
  ownKey,
  quote,
  SECOND,
  sameJson,
  unmatchedForbids,
} from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import { type Bookkeeping, type Decision, withEdits, withReasons } from "../model/bookkeeping.ts";
import { type Declaring, declareLines } from "../model/declared-lines.ts";
import type { Entry } from "../model/journal.ts";
import { LEDGER } from "../model/names.ts";
import { interventionLine, reconcileInterventions } from "./interventions.ts";
import { pingLine, pingsFromLines } from "./ping-lines.ts";
import { applyPings, type PingRequest } from "./pings.ts";
import { standingLines } from "./standing.ts";

const LEDGER_DAMAGED = "watch:ledger-damaged";
const LOOK_AGAIN = 30 * SECOND;

/** A fresh read of the ledger. */
export interface FoundLedger {
  /** The file's text is `undefined` if there is no file, and then `ledger` is a new one. */
  read: Result<{ ledger: Ledger; text: string | undefined }, WatchError>;
  /** Where the operator can find the file. */
  location: string;
}

export interface Reconciled extends Decision {
  ledger: Result<Ledger, WatchError>;
  /** What to write, if the file is out of date. */
  save?: { text: string; retired: readonly Retired[] };
}

export function syncDueAt({ ledgerFault, edits }: Bookkeeping): number | undefined {
  return ledgerFault ? ledgerFault.retryAt : edits.length > 0 ? 0 : undefined;
}

/** Applies the committed edits to a fresh read of the ledger, and takes in what people did to it. */
export function reconcile(
  before: Bookkeeping,
  runbook: Declaring,
  { read, location }: FoundLedger,
  now: number,
): Reconciled {
  if (read.isErr()) return damaged(before, read.error, location, now);
  const found = read.value;
  if (found.text === undefined && before.hasLedger) {
    const message =
      "The ledger is missing. Restore it from a copy, or start a new one with `watchctl ledger add`.";
    return damaged(before, new WatchError("damaged-ledger", message), location, now);
  }

  const { book, journal = [] } = resume(before, found.ledger, now);
  const edited = applyEdits(found.ledger, book.edits, now, runbook.rules);
  const lines = linesOf(edited.ledger);
  const keys = new Set(lines.map(({ key }) => key));
  const unlisted = book.pings.incidents.filter(({ message }) => !keys.has(ownKey("ping", message.key)));
  const declared = declareLines(reconcileInterventions(book, lines, now), runbook, lines, now);
  const missing = [...declared.edits, ...unlisted.map((open) => pingLine(open, book.pings))];
  const { ledger, retired } = applyEdits(edited.ledger, missing, now, runbook.rules);

  const text = renderLedger(ledger);
  const outdated = text !== found.text || edited.retired.length + retired.length > 0;
  if (outdated && exceedsBytes(text, MAX_LEDGER_BYTES)) {
    const message = "The ledger is full: its next lines would take it over the limit of 32 MiB. Retire some.";
    return damaged(before, new WatchError("ledger-too-large", message), location, now);
  }
  const doubts = doubtsAbout(declared.book, ledger);
  const fresh = doubts.filter((doubt) => !before.doubts?.includes(doubt));
  if (
    !outdated &&
    declared.book === before &&
    before.edits.length === 0 &&
    sameJson(doubts, before.doubts ?? [])
  )
    return { book: before, lazy: true, ledger: ok(ledger) };
  const overruled = edited.overruled.map(
    ({ key }): Entry => ({
      event: "refused",
      what: key,
      code: "file-wins",
      reason: "Someone changed that line meanwhile.",
    }),
  );
  const told = tellOfRetired(before.declared, declared.book, now);
  return {
    book: { ...told.book, edits: [], doubts: doubts.length > 0 ? doubts : undefined },
    journal: [
      ...journal,
      ...overruled,
      ...told.journal,
      ...fresh.map((reason): Entry => ({ event: "warning", what: LEDGER, reason })),
    ],
    ledger: ok(ledger),
    save: { text, retired: [...edited.retired, ...retired] },
  };
}

/**
 * Adds the ledger's update to the decision that closed a quiet pass, where one commit can hold both. A crash may keep the
 * ledger without the bookkeeping, and then the pass runs again. That is harmless only if its lines merely say what was
 * measured: if it changed no ping and retired no line.
 */
export function withLedgerIfHarmless<Made extends Decision>(
  before: Bookkeeping,
  made: Made,
  sync: (book: Bookkeeping) => Reconciled,
): Made & Pick<Reconciled, "save"> {
  if (made.lazy || !sameJson(before.pings, made.book.pings)) return made;
  const { book, journal = [], save } = sync(made.book);
  if (!save || save.retired.length > 0) return made;
  return { ...made, book, journal: [...(made.journal ?? []), ...journal], save };
}

/** A skill's lines go without anyone having read them, perhaps because a package was updated, so the operator is told. */
function tellOfRetired(before: Bookkeeping["declared"], book: Bookkeeping, now: number) {
  const gone = before.filter(({ key }) => !book.declared.some((line) => line.key === key));
  const requests = [...new Set(gone.flatMap(({ skill }) => skill ?? []))].map((skill): PingRequest => {
    const keys = gone.flatMap((line) => (line.skill === skill ? line.key : [])).join(", ");
    const report = `These lines of the skill ${skill} are retired, and bind no more, because the runbook no longer has them: ${keys}.`;
    const evidence = [{ subject: `the skill ${skill}`, value: keys, source: "the runbook" }];
    return { type: "notify", draft: { key: `watch:skill:${skill}`, severity: "warning", report, evidence } };
  });
  return applyPings(book, requests, now);
}

/** The prohibitions that may not do what their writer meant. */
function doubtsAbout({ declared, profile }: Bookkeeping, ledger: Ledger): string[] {
  const clashes = declared.flatMap(({ key, unwritten }) =>
    unwritten
      ? `The runbook declares ${key}, but another source's line has that key in the ledger. Both bind. Retire that line, or rename one.`
      : [],
  );
  const unmatched = (profile.actions ? standingLines(ledger) : []).flatMap((line) =>
    unmatchedForbids(line, profile.actions).map(
      (name) =>
        `${line.key} forbids ${quote(name)}, which is no declared action or subject, so that refuses nothing. Correct the name, or leave it out: an action that is not declared never runs.`,
    ),
  );
  return [...clashes, ...unmatched].slice(0, 20);
}

/** Stops all acting, and tells the operator once. */
function damaged(book: Bookkeeping, error: WatchError, location: string, now: number): Reconciled {
  const { message } = error;
  const faulty = {
    ...book,
    ledgerFault: { message, retryAt: now + Math.min(LOOK_AGAIN, book.profile.interval ?? LOOK_AGAIN) },
  };
  if (book.ledgerFault) return { book: faulty, lazy: true, ledger: err(error) };

  const draft = {
    key: LEDGER_DAMAGED,
    severity: "critical",
    report: `Nothing will act until the ledger is mended; polling goes on. ${message}`,
    evidence: [{ subject: LEDGER, value: error.code, source: location }],
  } as const;
  const pinged = applyPings(faulty, [{ type: "raise", draft }], now);
  return {
    book: pinged.book,
    journal: [{ event: "damaged", document: LEDGER, reason: message }, ...pinged.journal],
    ledger: err(error),
  };
}

/** Tells the operator that the watch's files were deleted, and that its owner has put them back. */
export function restored(book: Bookkeeping, location: string, now: number): Decision {
  const reason =
    "The watch's files were deleted while it ran, as by `git clean -x`. Its ledger and bookkeeping are restored, and its prohibitions still bind. Its journal, history and evidence are lost.";
  const draft = {
    key: "watch:store-deleted",
    severity: "warning",
    report: reason,
    evidence: [{ subject: LEDGER, value: "restored", source: location }],
  } as const;
  const pinged = applyPings(book, [{ type: "notify", draft }], now);
  return { book: pinged.book, journal: [{ event: "damaged", document: LEDGER, reason }, ...pinged.journal] };
}

/** After the ledger or the bookkeeping was lost, each is restored from the other. */
function resume(before: Bookkeeping, ledger: Ledger, now: number): Decision {
  let book = before;
  if (!book.hasLedger) {
    const lines = linesOf(ledger);
    book = { ...book, hasLedger: true, pings: pingsFromLines(book.pings, lines, now) };
    if (book.passedAt === null && lines.some(({ key }) => key.startsWith("board:"))) {
      book = withReasons(book, [
        { event: "start", reason: "the bookkeeping was lost, so a change may have gone untold" },
      ]);
    }
  }
  if (!book.ledgerFault) return { book };
  const open = book.interventions
    .filter(({ state }) => state === "open")
    .map((record) => interventionLine(record, book.watch));
  return applyPings(
    withEdits({ ...book, ledgerFault: null }, open),
    [{ type: "resolve", key: LEDGER_DAMAGED }],
    now,
  );
}
