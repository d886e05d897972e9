import { checkDoor, formatDuration, type Verdict, type WatchError } from "@watch/core";
import { count, formatTime, wordsOf } from "@watch/core/internal";
import type { Result } from "neverthrow";
import type { Planned } from "../model/action.ts";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import { describeAction, interventionKey, type NotRun, refusal, same } from "../model/intervention.ts";
import type { Entry } from "../model/journal.ts";
import type { JudgedDispatch } from "../model/pass.ts";
import { type Asking, seekApproval } from "./approvals.ts";
import { noteStopped, openIntervention } from "./interventions.ts";

/** What was read and measured just before an intervention. */
export interface Checked {
  /** An error if the prohibitions cannot be known. */
  verdict: Result<Verdict, WatchError>;
  dispatches: readonly JudgedDispatch[] | null;
  /** A fresh poll, if it needs an approval. */
  readings: Asking["readings"] | undefined;
}

export function needsApproval(call: Planned, verdict: Verdict): boolean {
  return (
    verdict.code === "needs-approval" ||
    (verdict.decision === "allow" && call.declared?.approval !== undefined)
  );
}

/** Opens an intervention, or says why it does not run. A yes is used up by the commit that opens it, so it cannot be used twice. */
export function admit(
  book: Bookkeeping,
  call: Planned,
  { verdict, dispatches, readings }: Checked,
  { joined, runningUntil }: { joined: boolean; runningUntil: number | undefined },
  now: number,
): Decision & { stopped?: NotRun } {
  if (verdict.isErr()) return noteStopped(book, call, refusal("damaged-ledger", verdict.error.message));
  const stopped = obstacleTo(book, call, { verdict: verdict.value, dispatches, joined }, now);
  if (stopped) return noteStopped(book, call, stopped);

  const sought =
    readings && needsApproval(call, verdict.value)
      ? seekApproval(book, call, { readings, prohibitions: verdict.value.lines }, now)
      : { book, journal: [], approval: undefined };
  const warnings = verdict.value.warnings.map(
    (reason): Entry => ({ event: "warning", what: describeAction(call), reason }),
  );
  const next =
    "stopped" in sought
      ? noteStopped(sought.book, call, sought.stopped)
      : openIntervention(sought.book, call, { runningUntil, approval: sought.approval }, now);
  return {
    ...next,
    journal: [...(sought.journal ?? []), ...warnings, ...(next.journal ?? [])],
    lazy: next.book === book,
  };
}

/** What an earlier call with the same identity means for this one. `joined` says that this one waited for it to end. */
function repeatOf(book: Bookkeeping, request: Planned, joined: boolean): NotRun | undefined {
  const what = describeAction(request);
  const earlier = book.interventions.filter(same(request));
  const open = earlier.find(({ state }) => state === "open");
  if (open) {
    const reason = `${what} began at ${formatTime(open.at)}, and how it ended is not known. Find out, then retire ${interventionKey(open)}.`;
    return { outcome: "unknown-outcome", reason };
  }

  const ran = earlier.findLast(
    ({ wake, state }) => state !== "closed" && (joined || (wake && wake.id === book.wake?.id)),
  );
  if (!ran || request.again) return undefined;
  const thisAttempt = ran.wake?.attempt === book.wake?.attempt;
  const when = joined
    ? "just now"
    : thisAttempt
      ? "earlier in this pass"
      : "on an earlier attempt at this wake";
  if (ran.state === "done") return { outcome: "already-done", reason: `${what} was done ${when}.` };
  return thisAttempt && !joined
    ? undefined
    : { outcome: "failed", reason: ran.error ?? `${what} failed ${when}.` };
}

/** The rule that refuses an intervention now, if any does. */
function refusalOf(
  book: Bookkeeping,
  request: Planned,
  verdict: Verdict,
  dispatches: Checked["dispatches"],
  now: number,
): NotRun | undefined {
  const what = describeAction(request);
  if (verdict.decision !== "allow" && verdict.code !== "needs-approval")
    return refusal("prohibition", verdict.reason, verdict.by ?? undefined);
  const door = checkDoor({ ...request, oneWay: request.oneWay || request.stalled });
  if (door.isErr()) return refusal("one-way-door", door.error.message);

  const dispatch = dispatches?.find(({ id }) => id === request.subject);
  const forStalling =
    request.stalled ??
    (wordsOf(request.action).includes("kill") && (dispatch !== undefined || dispatches === null));
  if (forStalling && dispatch?.verdict !== "wedged") {
    const state = dispatch ? `is ${dispatch.verdict}` : "is not a dispatch that could be listed";
    const reason = `${request.subject} ${state}. Kill it for stalling only once it has been silent, and left a message unanswered.`;
    return refusal("not-wedged", reason);
  }

  const runs = book.interventions.filter(same(request));
  for (const { limit, per } of [request, request.declared ?? request]) {
    if (limit === undefined || per === undefined) continue;
    const oldest = runs.filter(({ at }) => now - at < per).at(-limit);
    if (!oldest) continue;
    const reason = `${what} has run ${count(limit, "time")} in ${formatDuration(per)}, its limit. It can run again at ${formatTime(oldest.at + per)}.`;
    return refusal("limit", reason);
  }
  return undefined;
}

/** What stops a call now, short of a missing approval. */
export function obstacleTo(
  book: Bookkeeping,
  call: Planned,
  {
    verdict,
    dispatches,
    joined = false,
  }: { verdict: Verdict; dispatches: Checked["dispatches"]; joined?: boolean },
  now: number,
): NotRun | undefined {
  return repeatOf(book, call, joined) ?? refusalOf(book, call, verdict, dispatches, now);
}
