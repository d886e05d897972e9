import { type Conditions, checkDoor, formatDuration, type Line } from "@watch/core";
import { count, formatTime, prohibitionsAgainst, wordsOf } from "@watch/core/internal";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import {
  describeAction,
  interventionKey,
  type NotRun,
  type Request,
  refusal,
  same,
} from "../model/intervention.ts";
import type { JudgedDispatch } from "../model/pass.ts";

/** What was read and measured just before an intervention. */
export interface Guards {
  standing: readonly Line[];
  conditions: Conditions;
  dispatches: readonly JudgedDispatch[] | null;
}

/** What an earlier call with the same identity means for this one. `joined` says that this one waited for it to end. */
export function repeatOf(book: Bookkeeping, request: Request, joined: boolean): NotRun | undefined {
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
export function refusalOf(
  book: Bookkeeping,
  request: Request,
  guards: Guards,
  now: number,
): NotRun | undefined {
  const what = describeAction(request);
  const [prohibition] = prohibitionsAgainst(guards.standing, request, guards.conditions);
  if (prohibition)
    return refusal(
      "prohibition",
      `${what} is forbidden by ${prohibition.key}: ${prohibition.text}`,
      prohibition.key,
    );
  const door = checkDoor({ ...request, oneWay: request.oneWay || request.stalled });
  if (door.isErr()) return refusal("one-way-door", door.error.message);

  const dispatch = guards.dispatches?.find(({ id }) => id === request.subject);
  const forStalling =
    request.stalled ??
    (wordsOf(request.action).includes("kill") && (dispatch !== undefined || guards.dispatches === null));
  if (forStalling && dispatch?.verdict !== "wedged") {
    const state = dispatch ? `is ${dispatch.verdict}` : "is not a dispatch that could be listed";
    const reason = `${request.subject} ${state}. Kill it for stalling only once it has been silent, and left a message unanswered.`;
    return refusal("not-wedged", reason);
  }

  const { limit, per } = request;
  if (limit === undefined || per === undefined) return undefined;
  const counted = book.interventions.filter(same(request)).filter(({ at }) => now - at < per);
  const oldest = counted.at(-limit);
  if (!oldest) return undefined;
  const reason = `${what} has run ${count(limit, "time")} in ${formatDuration(per)}, its limit. It can run again at ${formatTime(oldest.at + per)}.`;
  return refusal("limit", reason);
}
