import { clip, formatTime, MINUTE } from "@watch/core/internal";
import type { Spending } from "@watch/measure";
import type { Message } from "@watch/ping";
import { endingOf } from "@watch/ping/internal";
import { type GateView, viewGate } from "@watch/probe";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { OpenIntervention } from "../model/intervention.ts";
import { type CronInUse, cronsOf } from "./crons.ts";
import { openInterventions } from "./interventions.ts";
import { deadlineAt } from "./poll.ts";
import { findAsk } from "./replies.ts";
import { nextTimerAt } from "./timers.ts";

export type Health =
  | "alive"
  /** It has not started yet. */
  | "armed"
  /** Its long-lived process has gone, or no poll has finished in three intervals, and two minutes at least. */
  | "dead"
  /** No pass has completed in two heartbeats. */
  | "overdue"
  /** Its ledger or its bookkeeping cannot be read. */
  | "damaged"
  | "ended"
  | "disarmed";

export interface Status extends GateView {
  name: string;
  health: Health;
  /** Why it is dead, as a sentence. Present only then. */
  reason?: string;
  polls: number;
  wakes: number;
  lastPoll: string | null;
  lastPass: string | null;
  /** The next pass, if no news comes first. */
  nextWake: string | null;
  /** Its cron expressions, each with its time zone. It is absent if there are none. */
  crons?: CronInUse[];
  /** `error` is why its last attempt failed. */
  pendingWake: { id: string; attempt: number; failures: number; error?: string } | null;
  quietStreak: number;
  /** What it has spent since midnight in UTC. It is absent if that is nothing. */
  spendToday?: Spending;
  /** The checks that are thresholds. */
  thresholds: string[];
  openPings: (Pick<Message, "id" | "key" | "type" | "severity" | "at" | "body" | "options" | "expiresAt"> &
    Partial<
      Pick<
        Message,
        "title" | "stakes" | "recommendation" | "otherwise" | "corrections" | "evidence" | "ended"
      >
    > & {
      answered: boolean;
      acknowledged: boolean;
      /** Whether a mute, a group wait or a parent is holding it. */
      held: boolean;
    })[];
  /** The last few pings to close, oldest first. An ask has `ended`. It is absent if there are none. */
  closedPings?: (Pick<Message, "id" | "key" | "type" | "at" | "title" | "body" | "ended"> & {
    closedAt: string;
  })[];
  mutes: { key: string | null; from: string; until: string }[];
  undelivered: { id: string; sink: string; error: string | null; retryAt: string | null }[];
  openInterventions: OpenIntervention[];
  warnings: string[];
}

/** Too few polls say nothing about how often a probe wakes. */
const POLLS_TO_JUDGE = 8;

export function needsAttention({ health }: Pick<Status, "health">): boolean {
  return health === "dead" || health === "overdue" || health === "damaged";
}

/** What the store knows of a watch's owner, beside the bookkeeping. */
interface OwnerSigns {
  sign: (Pick<Bookkeeping, "polls" | "nextPollAt"> & { polledAt: number }) | undefined;
  /** Whether a long-lived owner has gone without signing off. */
  vanished: boolean;
}

/** Judged by what has finished, and never by a timer being listed. */
function healthOf(book: Bookkeeping, vanished: boolean, now: number): Pick<Status, "health" | "reason"> {
  const { end, profile, polledAt, passedAt, armedAt, longLived } = book;
  const dead = (reason: string) => ({ health: "dead", reason }) as const;
  if (end) return { health: end.event === "gone" ? "disarmed" : "ended" };
  if (longLived?.stoppedAt !== undefined)
    return dead(`Its process was stopped at ${formatTime(longLived.stoppedAt)}.`);
  if (vanished) return dead("Its process was killed, crashed or lost the store.");
  const since = (at: number | null) => now - Math.max(at ?? 0, armedAt);
  const interval = profile.interval ?? 0;
  // A cron may rest for hours, so it is judged from the poll that it has missed.
  const silence = profile.cadence.kind === "cron" ? since(book.nextPollAt) + interval : since(polledAt);
  if (book.nextPollAt !== null && silence >= Math.max(3 * interval, 2 * MINUTE))
    return dead(`No poll has finished since ${formatTime(Math.max(polledAt ?? 0, armedAt))}.`);
  if (book.ledgerFault) return { health: "damaged" };
  if (since(book.brakedUntil ?? passedAt) >= 2 * profile.heartbeat) return { health: "overdue" };
  return { health: polledAt === null && passedAt === null ? "armed" : "alive" };
}

function pingsOf(book: Bookkeeping, now: number): Pick<Status, "openPings" | "closedPings"> {
  const openPings = book.pings.incidents.map(({ message, answer, sinks, acknowledged }) => {
    const { id, key, type, severity, at, body, options, expiresAt } = message;
    const { title, stakes, recommendation, otherwise, corrections, evidence } = message;
    return {
      ...{ id, key, type, severity, at, body, options, expiresAt },
      ...{ title, stakes, recommendation, otherwise, corrections, evidence },
      ended: findAsk(book, id, now)?.ended,
      answered: answer !== undefined,
      acknowledged: acknowledged !== undefined,
      held: sinks === null,
    };
  });
  const closedPings = book.pings.closed?.map((closed) => {
    const { id, key, type, at, title, body } = closed.message;
    const ended = type === "ask" ? endingOf(closed, now) : undefined;
    return { id, key, type, at, title, body: clip(body, 500), ended, closedAt: closed.at };
  });
  return { openPings, ...(closedPings && { closedPings }) };
}

export function statusOf(
  stored: Bookkeeping,
  damaged: readonly { document: string; reason: string }[],
  { sign, vanished }: OwnerSigns,
  now: number,
): Status {
  const book =
    sign && sign.polledAt > (stored.polledAt ?? 0) && !stored.end ? { ...stored, ...sign } : stored;
  const { watch: name, polls, wakes, wake, lease, pings, quietStreak } = book;
  const timeOrNull = (at: number | null) => (at === null ? null : formatTime(at));
  const { budget, checks } = viewGate(book.gate, now);
  const dueAt = wake
    ? (lease?.until ?? wake.retryAt)
    : Math.min(nextTimerAt(book.timers), deadlineAt(book) ?? Number.POSITIVE_INFINITY);
  const schedules = book.timers.schedules.map(({ name, cadence }) => [name, cadence] as const);
  const { crons, warnings } = cronsOf(book.profile.cadence, schedules);
  const tooWide = polls >= POLLS_TO_JUDGE && wakes > polls / 4;
  return {
    name,
    ...healthOf(book, vanished, now),
    polls,
    wakes,
    lastPoll: timeOrNull(book.polledAt),
    lastPass: timeOrNull(book.passedAt),
    nextWake: book.end ? null : formatTime(Math.max(dueAt, book.brakedUntil ?? 0)),
    ...(crons.length > 0 && { crons }),
    pendingWake: wake && {
      id: wake.id,
      attempt: wake.attempt,
      failures: wake.failures,
      ...(wake.error !== undefined && { error: wake.error }),
    },
    quietStreak,
    thresholds: book.profile.thresholds,
    budget,
    checks: checks.map((check) => ({ ...check, state: check.state && clip(check.state, 500) })),
    ...pingsOf(book, now),
    mutes: pings.mutes
      .filter(({ until }) => until > now)
      .map(({ key = null, from, until }) => ({ key, from: formatTime(from), until: formatTime(until) })),
    undelivered: pings.outbox.map(({ message, sink, error = null, refused, nextAt }) => ({
      id: message.id,
      sink,
      error,
      retryAt: refused ? null : formatTime(nextAt),
    })),
    openInterventions: openInterventions(book),
    warnings: [
      ...damaged.map(
        ({ document, reason }) =>
          `${document} is damaged. ${reason} The next run keeps it, and goes on without it.`,
      ),
      ...(book.doubts ?? []),
      ...warnings,
      ...(book.ledgerFault ? [`Nothing is acting. ${book.ledgerFault.message}`] : []),
      ...(book.brakedUntil === null
        ? []
        : [
            `Wakes are held until ${formatTime(book.brakedUntil)}, because the day's spend has reached its limit.`,
          ]),
      ...(tooWide ? ["Over a quarter of polls wake. Narrow the probe with select or a mask."] : []),
    ],
  };
}
