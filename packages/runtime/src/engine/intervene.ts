import { linesOf, orThrow, WatchError } from "@watch/core";
import {
  type Edit,
  hideCredentials,
  messageOf,
  onAbort,
  prohibitionsAgainst,
  quote,
  SECOND,
  validate,
} from "@watch/core/internal";
import { type Guards, refusalOf, repeatOf } from "../decide/guard.ts";
import {
  closeIntervention,
  closeUnknown,
  conditionOf,
  isRunning,
  markRunning,
  noteStopped,
  openIntervention,
} from "../decide/interventions.ts";
import type { Decision } from "../model/bookkeeping.ts";
import {
  describeAction,
  type Intervention,
  type InterventionResult,
  identityOf,
  type NotRun,
  type Request,
  refusal,
  requestSchema,
} from "../model/intervention.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Store } from "../ports/store.ts";
import { syncLedger } from "./ledger.ts";
import { pause } from "./scheduler.ts";
import { judgeDispatches, measureConditions, type ReadProbe } from "./standing.ts";
import type { Writer } from "./writer.ts";

/** A process that does not own the watch says this often that its intervention is still running, and is believed for three times as long. */
const RENEW_EVERY = 3 * SECOND;
const LOOK_EVERY = 200;

const PASS_OVER = refusal(
  "pass-over",
  "The pass has timed out, was stopped or was taken over, or the watch has ended.",
);

/** Who asks for an intervention. */
export interface Caller {
  signal: AbortSignal;
  /** The lease that must still be held. */
  token?: string | undefined;
  /** What the caller's pass has recorded and retired, but not yet committed. */
  edits?: readonly Edit[];
}

type Work<Value> = (signal: AbortSignal) => Value | Promise<Value>;

/** The last call of each identity in this process. It settles when the call is over, and says whether the action has run. */
const inFlight = new WeakMap<Store, Map<string, Promise<boolean>>>();

/** Runs actions on the watched system, unless something forbids them. The opening and the outcome of each are commits of their own. */
export class Interventions {
  constructor(
    private readonly runbook: Runbook,
    private readonly writer: Writer,
    private readonly read: ReadProbe,
  ) {}

  /** A call that finds the same one running waits for it, and shares its outcome. */
  async run<Value>(
    intervention: Intervention,
    work: Work<Value>,
    caller: Caller,
  ): Promise<InterventionResult<Value>> {
    const request = orThrow(validate(requestSchema, intervention, "bad-intervention", "The intervention"));
    const unknown = request.affects?.find((check) => !Object.hasOwn(this.runbook.checks, check));
    if (unknown !== undefined)
      throw new WatchError(
        "bad-intervention",
        `The intervention affects ${quote(unknown)}, which is not a check.`,
      );

    const { store, watch } = this.writer;
    const calls = inFlight.get(store) ?? new Map<string, Promise<boolean>>();
    const key = `${watch} ${identityOf(request)}`;
    const result = this.#run(request, work, caller, calls.get(key));
    const over = hasRun(result, caller.signal);
    const forget = () => calls.get(key) === over && calls.delete(key);
    inFlight.set(store, calls.set(key, over));
    void over.then(forget);
    return result.finally(forget);
  }

  async #run<Value>(
    request: Request,
    work: Work<Value>,
    caller: Caller,
    earlier: Promise<boolean> | undefined,
  ): Promise<InterventionResult<Value>> {
    const { runbook, writer } = this;
    const condition = conditionOf(writer.book);
    const giveUpAt = writer.clock.now() + runbook.timeout;
    let joined = (await earlier) ?? false;
    if (earlier) await writer.refresh();
    for (;;) {
      const stopped = await this.#begin(request, caller, joined, giveUpAt);
      if (!stopped) break;
      if (stopped !== "running") return stopped;
      joined = true;
      while (
        isRunning(writer.book, request, writer.clock.now()) &&
        writer.clock.now() < giveUpAt &&
        !caller.signal.aborted
      ) {
        await pause(writer.clock, LOOK_EVERY, caller.signal);
        await writer.refresh();
      }
    }
    await syncLedger(writer, runbook);

    const stopRenewing = this.#keepRenewing(request);
    const result = await attempt(request, work, caller.signal).finally(stopRenewing);
    if (result.outcome === "unknown-outcome") {
      if (writer.epoch === undefined) await writer.update((book) => markRunning(book, request, undefined));
      return result;
    }
    const error = result.outcome === "done" ? undefined : result.reason;
    await writer.update((book, now) => ({
      ...closeIntervention(book, request, { error, condition }, now),
      keep: true,
    }));
    return result;
  }

  /** Commits the opening, or says what stops it. */
  async #begin(
    request: Request,
    caller: Caller,
    joined: boolean,
    giveUpAt: number,
  ): Promise<NotRun | "running" | undefined> {
    const { signal, token, edits = [] } = caller;
    const guards = signal.aborted ? PASS_OVER : await this.#readGuards(request, edits);
    const { stopped } = await this.writer.update(
      (before, now): Decision & { stopped?: NotRun | "running" } => {
        const book = closeUnknown(before, (key) => edits.some((edit) => edit.key === key && !edit.line));
        const over =
          book.end !== null || signal.aborted || (token !== undefined && book.lease?.token !== token);
        if (!over && now < giveUpAt && isRunning(book, request, now))
          return { book: before, lazy: true, stopped: "running" };
        const stopped = over
          ? PASS_OVER
          : "outcome" in guards
            ? guards
            : (repeatOf(book, request, joined) ?? refusalOf(book, request, guards, now));
        if (stopped) return { ...noteStopped(before, request, stopped), stopped };
        return openIntervention(book, request, this.#runningUntil(now), now);
      },
    );
    return stopped;
  }

  /** Reads the prohibitions again, and measures the conditions of those that matter, just before the action. */
  async #readGuards(request: Request, edits: readonly Edit[]): Promise<Guards | NotRun> {
    const { runbook, writer, read } = this;
    const recorded = edits.flatMap(({ line }) => line ?? []);
    const against = async () =>
      (await syncLedger(writer, runbook)).map((ledger) =>
        prohibitionsAgainst([...linesOf(ledger), ...recorded], request),
      );
    const first = await against();
    const conditions = await measureConditions(runbook.conditions, first.unwrapOr([]), read);
    const dispatches = await judgeDispatches(runbook.dispatches, read, writer);
    // Probes take time, in which a prohibition may have been typed. Its condition is unmeasured, so it binds.
    const waited = Object.keys(conditions).length > 0 || runbook.dispatches !== undefined;
    return (waited ? await against() : first).match(
      (standing) => ({ standing, conditions, dispatches }),
      ({ message }) => refusal("damaged-ledger", message),
    );
  }

  /** An owner need not say that it is running one, since a successor proves that it no longer is. */
  #runningUntil(now: number): number | undefined {
    return this.writer.epoch === undefined ? now + 3 * RENEW_EVERY : undefined;
  }

  #keepRenewing(request: Request): () => void {
    const { writer } = this;
    const renew = () => {
      cancel = writer.clock.after(RENEW_EVERY, renew);
      // If the store stays down, the commit of the outcome says why.
      writer
        .update((book, now) => markRunning(book, request, this.#runningUntil(now)))
        .catch(() => undefined);
    };
    let cancel = writer.epoch === undefined ? writer.clock.after(RENEW_EVERY, renew) : undefined;
    return () => cancel?.();
  }
}

async function attempt<Value>(
  request: Request,
  work: Work<Value>,
  signal: AbortSignal,
): Promise<InterventionResult<Value>> {
  try {
    return { outcome: "done", reason: `${describeAction(request)} was done.`, value: await work(signal) };
  } catch (thrown) {
    // Work that was cut short may or may not have taken effect.
    return signal.aborted
      ? { outcome: "unknown-outcome", reason: `${describeAction(request)} was cut short.` }
      : { outcome: "failed", reason: hideCredentials(messageOf(thrown)) };
  }
}

/** It settles at an abort too, since work that was cut short may never end. */
function hasRun(result: Promise<InterventionResult>, signal: AbortSignal): Promise<boolean> {
  return new Promise((settle) => {
    const unlisten = onAbort(signal, () => settle(false));
    result
      .then(
        ({ outcome }) => outcome !== "refused" && outcome !== "unknown-outcome",
        () => false,
      )
      .then(settle)
      .finally(unlisten);
  });
}
