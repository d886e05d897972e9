import { type Duration, orThrow, type Pace, parseDuration, type WatchError } from "@watch/core";
import { type Edit, formatTime, secretHider } from "@watch/core/internal";
import type { Answer } from "@watch/ping";
import type { Result } from "neverthrow";
import { writeBrief } from "../decide/brief.ts";
import { openInterventions } from "../decide/interventions.ts";
import { type Lesson, trapEdits, withLesson } from "../decide/lessons.ts";
import { closePass, lapsedOutcome } from "../decide/pass.ts";
import { answersIn, openPingsOf } from "../decide/pings.ts";
import { bindingLines, passLine } from "../decide/standing.ts";
import { nextTimerAt } from "../decide/timers.ts";
import { deliverWhatIsDue } from "../engine/delivery.ts";
import type { Work } from "../engine/intervene.ts";
import { syncLedger } from "../engine/ledger.ts";
import { editWatch } from "../engine/watch.ts";
import type { Writer } from "../engine/writer.ts";
import type { ActionCall } from "../model/action.ts";
import type { Board } from "../model/board.ts";
import type { Intervention, InterventionResult, OpenIntervention } from "../model/intervention.ts";
import type { Wake } from "../model/journal.ts";
import type { JudgedDispatch, OpenPing, PassLine, Spend } from "../model/pass.ts";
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
  /** Give it to `endPass` and `intervene`, which then refuse if this pass has been taken over. */
  token: string;
  /** The pings that are open, each with all that the operator was sent. */
  openPings: OpenPing[];
  /** All of this as text, for a model with no context. */
  brief: string;
}

/** Does the steps before acting, for an agent that acts itself, and takes a lease. `force` takes over another agent's. */
export function beginPass(
  runbook: Runbook,
  options: RunOptions & { force?: boolean | undefined },
): Promise<Result<Briefing, WatchError>> {
  return editWatch(runbook, options, async ({ writer, poller, passes }) => {
    const left = writer.book.lease;
    if (
      left &&
      (left.until <= writer.clock.now() || (left.holder === "process" && !(await hasOwner(writer))))
    )
      await passes.close(left.token, lapsedOutcome(left));
    const opened = await passes.open("agent", options.force);
    await deliverWhatIsDue(writer, runbook, options);
    const { attempt, board, lease, ledger, remeasured, beat } = orThrow(opened);
    if (beat) await poller.afterHeartbeat();
    return {
      wake: attempt?.wake ?? null,
      board,
      standing: bindingLines(writer.book, runbook, ledger).map((line) =>
        passLine(line, remeasured, writer.book),
      ),
      openInterventions: openInterventions(writer.book),
      answers: answersIn(attempt?.wake),
      dispatches: remeasured.dispatches ?? [],
      leaseUntil: formatTime(lease.until),
      token: lease.token,
      openPings: openPingsOf(writer.book.pings, writer.clock.now()),
      brief: writeBrief(runbook, writer.book, orThrow(opened), writer.clock.now()),
    };
  });
}

async function hasOwner({ store, watch }: Writer): Promise<boolean> {
  const claim = await store.claim(watch, IDLE_CLAIMANT);
  if (!("owner" in claim)) await claim.release();
  return "owner" in claim;
}

export interface PassEnding {
  board?: Pace | undefined;
  /** There was nothing to do. */
  quiet?: boolean | undefined;
  followUp?: Duration | undefined;
  /** From `beginPass`. Without it, whichever agent's pass is open is ended. */
  token?: string | undefined;
  /** What the pass cost. It counts even if the pass has run out or been taken over. */
  spend?: Spend | undefined;
  /** The keys of pings whose problems have cleared. */
  resolve?: readonly string[] | undefined;
  /** Dead ends for the ledger, each under its key. */
  traps?: Readonly<Record<string, string>> | undefined;
  /** For the pass record of the action whose outcome this pass was shown. */
  lesson?: Lesson | undefined;
}

/** Does the steps after acting, and marks the wake told. If the ending is refused, no ping is resolved and no line is written. */
export function endPass(
  runbook: Runbook,
  ending: PassEnding,
  options: RunOptions,
): Promise<
  Result<{ told: string | null; quiet: boolean; nextWake: string | null; notOpen?: string[] }, WatchError>
> {
  return editWatch(runbook, options, async ({ writer, passes, meter }) => {
    const { board: placed, followUp, spend, resolve = [] } = ending;
    const followUps =
      followUp === undefined ? [] : [{ at: writer.clock.now() + orThrow(parseDuration(followUp)) }];
    const { edits, token } = await admitLearned(writer, runbook, ending, options);
    const { incidents } = writer.book.pings;
    const notOpen = resolve.filter((key) => !incidents.some(({ message }) => message.key === key));
    const pings = resolve.map((key) => ({ type: "resolve", key }) as const);
    if (spend) orThrow(meter.spend(writer.book.wake?.id, spend));
    const effects = { placed, quiet: ending.quiet, followUps, edits, pings };
    const { wake, quiet } = orThrow(await passes.close(token, { type: "completed", effects }));
    const { end, timers } = writer.book;
    await deliverWhatIsDue(writer, runbook, options);
    const nextWake = end ? null : formatTime(nextTimerAt(timers));
    return { told: wake?.id ?? null, quiet, nextWake, ...(notOpen.length > 0 && { notOpen }) };
  });
}

/** Gives the edits for the ending, and the token of the pass that they belong to. */
async function admitLearned(
  writer: Writer,
  runbook: Runbook,
  { traps, lesson, token }: PassEnding,
  { env }: RunOptions,
): Promise<{ edits: Edit[]; token: string | undefined }> {
  if (!traps && !lesson) return { edits: [], token };
  const ledger = orThrow(await syncLedger(writer, runbook));
  const { learned } = await writer.update((book, now) => {
    // A pass that cannot end is refused for that reason, when it is closed.
    if (closePass(book, runbook, token, { type: "completed", effects: {} }, now).closed.isErr())
      return { book, lazy: true, learned: { edits: [], token } };
    const admitting = { ledger, rules: runbook.rules, hide: secretHider(env), now };
    return {
      book: lesson ? withLesson(book, lesson, admitting) : book,
      lazy: !lesson,
      learned: { edits: trapEdits(traps ?? {}, admitting), token: book.lease?.token },
    };
  });
  return learned;
}

type InterveneOptions = RunOptions & { token?: string | undefined };

/** Runs a declared action under the same guards as `pass.intervene`, in or outside an agent's pass. */
export function intervene(
  runbook: Runbook,
  call: ActionCall,
  options: InterveneOptions,
): Promise<Result<InterventionResult, WatchError>>;
/** For a runbook that declares no actions: runs `work` as an intervention. */
export function intervene<Value>(
  runbook: Runbook,
  intervention: Intervention,
  work: (signal: AbortSignal) => Value | Promise<Value>,
  options: InterveneOptions,
): Promise<Result<InterventionResult<Value>, WatchError>>;
export function intervene(
  runbook: Runbook,
  call: ActionCall,
  ...rest: [InterveneOptions] | [Work<unknown>, InterveneOptions]
): Promise<Result<InterventionResult, WatchError>> {
  const [work, options] = rest.length === 1 ? [undefined, ...rest] : rest;
  const { signal = new AbortController().signal, token } = options;
  return editWatch(runbook, options, async ({ writer, interventions }) => {
    const result = await interventions.run(call, work, { signal, token });
    await deliverWhatIsDue(writer, runbook, options);
    return result;
  });
}
