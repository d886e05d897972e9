import { type Duration, orThrow, parseDuration, systemClock, type WatchError } from "@watch/core";
import { formatTime, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { describeAction } from "../model/intervention.ts";
import type { JournalLine, Wake } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import type { StoreOptions } from "../ports/options.ts";
import { readJournal } from "./journal.ts";

/** Something that happened once or more, with the first and last time. */
type Folded<Facts> = Facts & { times: number; first: string; last: string };

type Suppressed = { check: string; state: string | null };
type RefusedAction = { what: string; by: string | null; reason: string };
type Failure = { event: string; what: string; error: string };

export interface Report {
  watch: string;
  since: string;
  passes: { all: number; quiet: number };
  /** The last attempt at each wake. */
  wakes: Wake[];
  repeats: Folded<Suppressed>[];
  held: Folded<Suppressed>[];
  interventions: { at: string; what: string; outcome: string; reason: string | null }[];
  refusals: Folded<RefusedAction>[];
  pings: { at: string; id: string; key: string; type: string; text: string }[];
  /** How each ping last fared at each sink. */
  deliveries: { at: string; id: string; sink: string; delivered: boolean; reason: string | null }[];
  gaps: { from: string; to: string; missed: number }[];
  failures: Folded<Failure>[];
}

/**
 * What happened in the last `since`, by default 24 hours, as `watchctl report` says it. It writes nothing.
 * A name that the store does not know is an error; a runbook that has never run has an empty report.
 *
 * @example const { wakes, refusals } = orThrow(await readReport("deploy", { store, since: "12h" }));
 */
export function readReport(
  watch: string | Pick<Runbook, "name">,
  { store, clock = systemClock, since = "24h" }: StoreOptions & { since?: Duration | undefined },
): Promise<Result<Report, WatchError>> {
  return toResult(async () => {
    const from = Math.max(0, clock.now() - orThrow(parseDuration(since)));
    const lines = orThrow(await readJournal(watch, { store, from }));
    return summarise(typeof watch === "string" ? watch : watch.name, from, lines);
  });
}

function summarise(watch: string, from: number, lines: readonly JournalLine[]): Report {
  const wakes = new Map(lines.filter((line) => line.wake).map((wake) => [wake.id, wake]));
  const notes = lines.filter((line) => !line.wake);
  const passes = notes.filter((note) => note.event === "pass");
  const suppressed = (event: "repeat" | "held") =>
    fold(notes, (note) => (note.event === event ? { check: note.check, state: note.state } : undefined));
  return {
    watch,
    since: formatTime(from),
    passes: { all: passes.length, quiet: passes.filter(({ quiet }) => quiet).length },
    wakes: [...wakes.values()],
    repeats: suppressed("repeat"),
    held: suppressed("held"),
    interventions: interventionsIn(notes),
    refusals: fold(notes, refusalIn),
    pings: notes
      .filter((note) => note.event === "ping")
      .map(({ at, id, key, type, text }) => ({ at, id, key, type, text })),
    deliveries: deliveriesIn(notes),
    gaps: notes.filter((note) => note.event === "gap").map(({ from, to, missed }) => ({ from, to, missed })),
    failures: fold(notes, failureIn),
  };
}

function fold<Facts extends object>(
  notes: readonly JournalLine[],
  factsIn: (note: JournalLine) => Facts | undefined,
): Folded<Facts>[] {
  const folded = new Map<string, Folded<Facts>>();
  for (const note of notes) {
    const facts = factsIn(note);
    if (!facts) continue;
    const key = JSON.stringify(facts);
    const { times = 0, first = note.at } = folded.get(key) ?? {};
    folded.set(key, { ...facts, times: times + 1, first, last: note.at });
  }
  return [...folded.values()];
}

/** Joins each opening to its outcome. One that has none stays unknown. */
function interventionsIn(notes: readonly JournalLine[]): Report["interventions"] {
  const ran: Report["interventions"] = [];
  const open = new Map<string, number>();
  for (const note of notes) {
    if (note.event !== "intervention" || !["began", "done", "failed"].includes(note.outcome)) continue;
    const what = describeAction(note);
    const began = note.outcome === "began";
    const index = began ? ran.length : (open.get(what) ?? ran.length);
    const outcome = began ? "unknown-outcome" : note.outcome;
    ran[index] = {
      at: ran[index]?.at ?? note.at,
      what,
      outcome,
      reason: note.reason ?? ran[index]?.reason ?? null,
    };
    if (began) open.set(what, index);
    else open.delete(what);
  }
  return ran;
}

function refusalIn(note: JournalLine): RefusedAction | undefined {
  if (note.event === "refused") return { what: note.what, by: note.code, reason: note.reason };
  if (note.event !== "intervention" || ["began", "done", "failed"].includes(note.outcome)) return undefined;
  return { what: describeAction(note), by: note.by ?? null, reason: note.reason ?? note.outcome };
}

function deliveriesIn(notes: readonly JournalLine[]): Report["deliveries"] {
  const last = new Map<string, Report["deliveries"][number]>();
  for (const note of notes) {
    if (note.event !== "delivered" && note.event !== "undelivered") continue;
    const { at, id, sink } = note;
    const reason = note.event === "undelivered" ? note.reason : null;
    last.set(`${id} ${sink}`, { at, id, sink, delivered: reason === null, reason });
  }
  return [...last.values()];
}

function failureIn(note: JournalLine): Failure | undefined {
  if (note.event === "poll-failed") return { event: note.event, what: note.check, error: note.error };
  if (note.event === "pass-failed") return { event: note.event, what: note.id, error: note.error };
  return note.event === "damaged"
    ? { event: note.event, what: note.document, error: note.reason }
    : undefined;
}
