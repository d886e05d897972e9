import { type Duration, orThrow, parseDuration } from "@watch/core";
import { formatTime } from "@watch/core/internal";
import { type JournaledNote, type JournaledWake, readJournal } from "./journal.ts";
import { type Project, requireWatch } from "./project.ts";

/** Something that happened once or more, with the first and last time. */
export type Folded<Facts = unknown> = Facts & { times: number; first: string; last: string };

type Untold = { check: string; state: string | null };
type Refusal = { what: string; by: string | null; reason: string };
type Failure = { event: string; what: string; error: string };

export interface Report {
  watch: string;
  since: string;
  passes: { all: number; quiet: number };
  /** The last attempt at each wake. */
  wakes: JournaledWake[];
  repeats: Folded<Untold>[];
  held: Folded<Untold>[];
  interventions: { at: string; what: string; outcome: string; reason: string | null }[];
  refusals: Folded<Refusal>[];
  pings: { at: string; id: string; key: string; type: string; text: string }[];
  /** How each ping last fared at each sink. */
  deliveries: { at: string; id: string; sink: string; delivered: boolean; reason: string | null }[];
  gaps: { from: string; to: string; missed: number }[];
  failures: Folded<Failure>[];
}

/** What happened lately, from the journal. It loads no runbook and writes nothing. */
export async function report(
  project: Project,
  watch: string,
  { since = "24h" }: { since?: Duration | undefined } = {},
): Promise<Report> {
  await requireWatch(project, watch);
  const from = Math.max(0, Date.now() - orThrow(parseDuration(since)));
  const wakes = new Map<string, JournaledWake>();
  const notes: JournaledNote[] = [];
  for await (const line of readJournal(project, watch, from)) {
    if ("wake" in line) wakes.set(line.id, line);
    else notes.push(line);
  }

  const passes = notes.filter((note) => note.event === "pass");
  const untold = (event: "repeat" | "held") =>
    fold(notes, (note) => (note.event === event ? { check: note.check, state: note.state } : undefined));
  return {
    watch,
    since: formatTime(from),
    passes: { all: passes.length, quiet: passes.filter(({ quiet }) => quiet).length },
    wakes: [...wakes.values()],
    repeats: untold("repeat"),
    held: untold("held"),
    interventions: interventionsIn(notes),
    refusals: fold(notes, refusalIn),
    pings: notes.filter((note) => note.event === "ping").map(({ event: _, ...ping }) => ping),
    deliveries: deliveriesIn(notes),
    gaps: notes.filter((note) => note.event === "gap").map(({ from, to, missed }) => ({ from, to, missed })),
    failures: fold(notes, failureIn),
  };
}

function fold<Facts extends object>(
  notes: readonly JournaledNote[],
  factsIn: (note: JournaledNote) => Facts | undefined,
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

const describe = ({ action, subject }: { action: string; subject?: string | undefined }) =>
  subject === undefined ? action : `${action} ${subject}`;

/** Joins each opening to its outcome. One that has none stays unknown. */
function interventionsIn(notes: readonly JournaledNote[]): Report["interventions"] {
  const ran: Report["interventions"] = [];
  const open = new Map<string, number>();
  for (const note of notes) {
    if (note.event !== "intervention" || !["began", "done", "failed"].includes(note.outcome)) continue;
    const what = describe(note);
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

function refusalIn(note: JournaledNote): Refusal | undefined {
  if (note.event === "refused") return { what: note.what, by: note.code, reason: note.reason };
  if (note.event !== "intervention" || ["began", "done", "failed"].includes(note.outcome)) return undefined;
  return { what: describe(note), by: note.by ?? null, reason: note.reason ?? note.outcome };
}

function deliveriesIn(notes: readonly JournaledNote[]): Report["deliveries"] {
  const last = new Map<string, Report["deliveries"][number]>();
  for (const note of notes) {
    if (note.event !== "delivered" && note.event !== "undelivered") continue;
    const { at, id, sink } = note;
    const reason = note.event === "undelivered" ? note.reason : null;
    last.set(`${id} ${sink}`, { at, id, sink, delivered: reason === null, reason });
  }
  return [...last.values()];
}

function failureIn(note: JournaledNote): Failure | undefined {
  if (note.event === "poll-failed") return { event: note.event, what: note.check, error: note.error };
  if (note.event === "pass-failed") return { event: note.event, what: note.id, error: note.error };
  return note.event === "damaged"
    ? { event: note.event, what: note.document, error: note.reason }
    : undefined;
}
