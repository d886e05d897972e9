import { type Duration, linesOf, orThrow, type Pace, parseDuration, WatchError } from "@watch/core";
import { formatTime } from "@watch/core/internal";
import type { Answer } from "@watch/ping";
import { beginAttempt } from "@watch/probe";
import type { Result } from "neverthrow";
import { endedError } from "../decide/arming.ts";
import { boardOf } from "../decide/board.ts";
import { openInterventions } from "../decide/interventions.ts";
import { completePass, noEffects } from "../decide/pass.ts";
import { passLine } from "../decide/standing.ts";
import { nextTimerAt } from "../decide/timers.ts";
import { recordAsk } from "../engine/evidence.ts";
import { carryOut, conditionOf } from "../engine/intervene.ts";
import { writeLedger } from "../engine/ledger.ts";
import { newLease, stepsBeforeActing } from "../engine/pass.ts";
import { editWatch, type Run } from "../engine/watch.ts";
import type { Board } from "../model/board.ts";
import type { Intervention, InterventionResult, OpenIntervention } from "../model/intervention.ts";
import type { Wake } from "../model/journal.ts";
import type { JudgedDispatch, PassLine } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import { IDLE_CLAIMANT } from "../ports/store.ts";

/** What an agent needs in order to act. */
export interface Briefing {
  /** `null` if there is no news. */
  wake: Wake | null;
  board: Board;
  standing: PassLine[];
  openInterventions: OpenIntervention[];
  answers: Answer[];
  dispatches: JudgedDispatch[];
  /** If the pass has not ended by then, its wake is pending again. */
  leaseUntil: string;
}

/** Does the steps before acting, for an agent that acts itself, and takes a lease. `force` takes over another agent's. */
export function beginPass(
  runbook: Runbook,
  options: RunOptions & { force?: boolean | undefined },
): Promise<Result<Briefing, WatchError>> {
  return editWatch(runbook, options, async (run) => {
    const held = await takeLease(run, options.force ?? false);
    const outcome = await stepsBeforeActing(run, held);
    const begun = outcome.unwrapOr(undefined);
    if (!begun) {
      await run.writer.update((book) => ({
        book: book.lease?.token === held.lease.token ? { ...book, lease: null } : book,
      }));
      throw outcome.isErr()
        ? outcome.error
        : new WatchError("no-pass", `The pass on ${runbook.name} was stopped before it began.`);
    }
    const { book } = run.writer;
    const wake = begun.attempt?.wake ?? null;
    return {
      wake,
      board: begun.board,
      standing: linesOf(begun.ledger).flatMap((line) =>
        line.kind === "standing" ? [passLine(line, begun.remeasured, book)] : [],
      ),
      openInterventions: openInterventions(book),
      answers: wake?.reasons.flatMap((reason) => (reason.event === "answer" ? [reason.answer] : [])) ?? [],
      dispatches: begun.remeasured.dispatches ?? [],
      leaseUntil: formatTime(held.lease.until),
    };
  });
}

async function takeLease(run: Run, force: boolean) {
  const { writer, options, runbook } = run;
  const left = writer.book.lease;
  const abandoned = left?.holder === "process" && !(await hasOwner(run)) ? left.token : undefined;
  return writer.update((book, now) => {
    if (book.end) throw endedError(runbook.name, book.end);
    const current =
      book.lease && book.lease.until > now && book.lease.token !== abandoned ? book.lease : undefined;
    if (current?.holder === "process" || (current?.holder === "agent" && !force)) {
      const fix =
        current.holder === "agent"
          ? "End it first, or take it over with --force."
          : "Try again when it has finished.";
      throw new WatchError(
        "pass-running",
        `A pass on ${runbook.name} is running, until ${formatTime(current.until)} at the latest. ${fix}`,
      );
    }
    const lease = newLease("agent", run, now);
    return { book: { ...book, lease }, lease, continuing: current?.holder === "awaiting" };
  });

  async function hasOwner({ home }: Run): Promise<boolean> {
    const claim = await options.store.claim(home.watch, IDLE_CLAIMANT);
    if (!("owner" in claim)) await claim.release();
    return "owner" in claim;
  }
}

export interface PassEnding {
  board?: Pace | undefined;
  /** There was nothing to do. */
  quiet?: boolean | undefined;
  followUp?: Duration | undefined;
}

/** Does the steps after acting, and marks the wake told. */
export function endPass(
  runbook: Runbook,
  ending: PassEnding,
  options: RunOptions,
): Promise<Result<{ told: string | null; quiet: boolean; nextWake: string | null }, WatchError>> {
  return editWatch(runbook, options, async (run) => {
    const after = ending.followUp === undefined ? [] : [orThrow(parseDuration(ending.followUp))];
    const { wake, quiet, book } = await run.writer.update((book, now) => {
      const { lease, wake, gate, profile } = book;
      if (!lease || lease.holder === "process")
        throw new WatchError("no-pass", `No pass on ${runbook.name} has begun. Begin one first.`);
      if (lease.until <= now) {
        throw new WatchError(
          "lease-expired",
          `The pass ran out at ${formatTime(lease.until)}, so its wake is pending again. Begin a new one.`,
        );
      }
      const effects = {
        ...noEffects(),
        placed: ending.board,
        quiet: ending.quiet,
        followUps: after.map((ms) => ({ at: now + ms })),
      };
      return {
        ...completePass(book, runbook, boardOf(gate, profile.checks, new Map(), []), effects, now),
        wake,
      };
    });
    await recordAsk(run, wake, true);
    await writeLedger(run, quiet);
    return {
      told: wake?.id ?? null,
      quiet,
      nextWake: book.end ? null : formatTime(nextTimerAt(book.timers)),
    };
  });
}

/** Runs `work` as an intervention, under the same guards as `pass.intervene`, in or outside an agent's pass. */
export function intervene<Value>(
  runbook: Runbook,
  intervention: Intervention,
  work: (signal: AbortSignal) => Value | Promise<Value>,
  options: RunOptions,
): Promise<Result<InterventionResult<Value>, WatchError>> {
  return editWatch(runbook, options, (run) => {
    const { wake } = run.writer.book;
    const [reason] = wake?.reasons ?? [];
    const condition =
      wake && reason
        ? conditionOf({ ...reason, changes: beginAttempt(wake, []).changes })
        : "no wake was pending";
    return carryOut(run, { signal: run.signal, condition }, intervention, work);
  });
}
