import type { Instant, WatchError } from "@watch/core";
import { fail, HOUR, MINUTE, quote, SECOND } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import { type Evidence, isStep } from "./evidence.ts";
import { within } from "./five.ts";
import { GRADES, type Grade, type RowOf } from "./row.ts";

/** In milliseconds, but for `replies`: the most that one beat grades. */
export const GRADE_BEAT = { startAfter: 20 * SECOND, every: MINUTE, lookBack: HOUR, replies: 5 };

/** A reply to grade. Its thumbs are evidence for the grader to weigh, and never the verdict. */
export interface ToGrade {
  ask: RowOf<"ask">;
  thumbs: { up: number; down: number };
  /** The steps that made the reply, in the order that they began. A `detail` may quote watched text. */
  hops: RowOf<"hop">[];
}

/** The oldest ungraded replies of the last hour. `skip` names those whose grading has failed, so that they are not paid for again. */
export function repliesToGrade(
  { asks, verdicts, thumbs, hops }: Evidence,
  now: Instant,
  skip: readonly string[] = [],
): ToGrade[] {
  const gradable = ({ id, repliedAt, role = "" }: RowOf<"ask">) =>
    within(repliedAt, +now - GRADE_BEAT.lookBack, +now) &&
    !verdicts.has(id) &&
    !skip.includes(id) &&
    !/^(reviewer|grader)$/i.test(role.trim());
  return [...asks.values()]
    .filter(gradable)
    .sort((a, b) => Date.parse(a.repliedAt ?? "") - Date.parse(b.repliedAt ?? "") || (a.id < b.id ? -1 : 1))
    .slice(0, GRADE_BEAT.replies)
    .map((ask) => {
      const own = thumbs.filter((thumb) => thumb.ask === ask.id);
      return {
        ask,
        thumbs: { up: own.filter(({ up }) => up).length, down: own.filter(({ up }) => !up).length },
        hops: stepsOf(ask.id, hops),
      };
    });
}

/** An ask's steps, in the order that they began. */
export function stepsOf(ask: string, hops: readonly RowOf<"hop">[]): RowOf<"hop">[] {
  return hops
    .filter((hop) => hop.ask === ask && isStep(hop))
    .sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
}

/** Reads `grade: B — one line`. Anything else is refused, because a grade is never guessed. */
export function parseGrade(answer: string): Result<{ grade: Grade; reason: string }, WatchError> {
  const [, letter, reason] = /^grade: ([A-F]) — (\S.*)$/.exec(String(answer).trim()) ?? [];
  const grade = GRADES.find((known) => known === letter);
  return grade && reason
    ? ok({ grade, reason })
    : fail("not-a-grade", `${quote(String(answer))} is not in the form "grade: B — one line".`);
}
