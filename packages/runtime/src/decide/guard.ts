import { binds, type Conditions, checkDoor, formatDuration, type StandingLine } from "@watch/core";
import { count, forbids, formatTime, wordsOf } from "@watch/core/internal";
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

export interface Guards {
  standing: readonly StandingLine[];
  conditions: Conditions;
  dispatches: readonly JudgedDispatch[] | null;
}

/** What stops an intervention from running now, if anything does. */
export function obstacle(
  book: Bookkeeping,
  request: Request,
  guards: Guards,
  now: number,
): NotRun | undefined {
  const what = describeAction(request);
  const earlier = book.interventions.filter(same(request));
  const open = earlier.find(({ state }) => state === "open");
  if (open) {
    const reason = `${what} began at ${formatTime(open.at)}, and how it ended is not known. Find out, then retire ${interventionKey(open)}.`;
    return { outcome: "unknown-outcome", reason };
  }
  const ran = earlier.findLast(
    ({ wake, state }) =>
      wake && wake.id === book.wake?.id && wake.attempt < book.wake.attempt && state !== "closed",
  );
  if (ran?.state === "done")
    return { outcome: "already-done", reason: `${what} was done on an earlier attempt at this wake.` };
  if (ran)
    return { outcome: "failed", reason: ran.error ?? `${what} failed on an earlier attempt at this wake.` };

  const prohibition = guards.standing.find(
    (line) => forbids(line, request) && binds(line, guards.conditions),
  );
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
    return refusal(
      "not-wedged",
      `${request.subject} ${state}. Kill it for stalling only once it has been silent, and left a message unanswered.`,
    );
  }

  const { limit, per } = request;
  if (limit === undefined || per === undefined) return undefined;
  const blocking = earlier.filter(({ at }) => now - at < per).at(-limit);
  return (
    blocking &&
    refusal(
      "limit",
      `${what} has run ${count(limit, "time")} in ${formatDuration(per)}, its limit. It can run again at ${formatTime(blocking.at + per)}.`,
    )
  );
}
