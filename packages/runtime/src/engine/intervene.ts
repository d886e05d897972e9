import { orThrow, WatchError } from "@watch/core";
import { type Edit, hideSecrets, messageOf, onAbort, quote, SECOND, validate } from "@watch/core/internal";
import { admit, type Checked, needsApproval } from "../decide/guard.ts";
import {
  closeIntervention,
  closeUnknown,
  conditionOf,
  isRunning,
  markRunning,
  noteStopped,
} from "../decide/interventions.ts";
import { type ActionCall, type Planned, planCall } from "../model/action.ts";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import {
  describeAction,
  type Intervention,
  type InterventionResult,
  identityOf,
  type NotRun,
  refusal,
  requestSchema,
} from "../model/intervention.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import type { Guard } from "./guard.ts";
import { syncLedger } from "./ledger.ts";
import type { Poller } from "./poller.ts";
import { pause } from "./scheduler.ts";
import { judgeDispatches, type ReadProbe } from "./standing.ts";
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

export type Work<Value> = (signal: AbortSignal) => Value | Promise<Value>;

interface Parts {
  runbook: Runbook;
  writer: Writer;
  read: ReadProbe;
  guard: Guard;
  poller: Poller;
  options: Pick<RunOptions, "host" | "deps">;
}

/** The last call of each identity in this process. It settles when the call is over, and says whether the action has run. */
const inFlight = new WeakMap<Store, Map<string, Promise<boolean>>>();

/** Runs actions on the watched system, unless something forbids them. The opening and the outcome of each are commits of their own. */
export class Interventions {
  constructor(private readonly parts: Parts) {}

  /** With no `work`, it runs a declared action. A call that finds the same one running waits for it, and shares its outcome. */
  run<Value>(
    intervention: Intervention,
    work: Work<Value>,
    caller: Caller,
  ): Promise<InterventionResult<Value>>;
  run(call: ActionCall, work: Work<unknown> | undefined, caller: Caller): Promise<InterventionResult>;
  async run(call: ActionCall, given: Work<unknown> | undefined, caller: Caller): Promise<InterventionResult> {
    const { runbook, writer } = this.parts;
    const asked = orThrow(validate(requestSchema, call, "bad-intervention", "The intervention"));
    const unknown = asked.affects?.find((check) => !Object.hasOwn(runbook.checks, check));
    if (unknown !== undefined)
      throw new WatchError(
        "bad-intervention",
        `The intervention affects ${quote(unknown)}, which is not a check.`,
      );
    const request = planCall(runbook.actions, asked, given !== undefined);
    if ("outcome" in request)
      return (await writer.update((book) => noteStopped(book, asked, request))).stopped;
    const work = given ?? (await this.#declaredWork(request));

    const { store, watch } = writer;
    const calls = inFlight.get(store) ?? new Map<string, Promise<boolean>>();
    const key = `${watch} ${identityOf(request)}`;
    const result = this.#run(request, work, caller, calls.get(key));
    const over = hasRun(result, caller.signal);
    const forget = () => calls.get(key) === over && calls.delete(key);
    inFlight.set(store, calls.set(key, over));
    void over.then(forget);
    return result.finally(forget);
  }

  /** Whatever the work needs is got ready first, so that a lack of it uses up no approval and no limit. */
  async #declaredWork({ action, declared, subject, input }: Planned): Promise<Work<unknown>> {
    const { runbook, options } = this.parts;
    const { host } = options;
    const { run, command = "" } = declared ?? {};
    if (run) {
      const deps = options.deps === undefined ? await runbook.deps?.() : options.deps;
      return (signal) => run({ subject, input: input?.value, deps, signal });
    }
    if (host?.runAction)
      return (signal) => host.runAction?.(command, { action, subject, input: input?.json, signal });
    throw new WatchError(
      "no-host",
      "An action's command needs a host that runs commands. Start the watch from @watch/runtime/node.",
    );
  }

  async #run(
    request: Planned,
    work: Work<unknown>,
    caller: Caller,
    earlier: Promise<boolean> | undefined,
  ): Promise<InterventionResult> {
    const { runbook, writer } = this.parts;
    const condition = conditionOf(writer.book);
    const giveUpAt = writer.clock.now() + runbook.timeout;
    const joined = (await earlier) ?? false;
    if (earlier) await writer.refresh();
    const { stopped, warnings } = await this.#begin(request, caller, joined, giveUpAt);
    if (stopped) return stopped;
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
    return warnings.length > 0 ? { ...result, warnings } : result;
  }

  /** Commits the opening, or says what stops it. While another process is running the same one, it waits. */
  async #begin(
    request: Planned,
    caller: Caller,
    joined: boolean,
    giveUpAt: number,
  ): Promise<{ stopped: NotRun | undefined; warnings: readonly string[] }> {
    const { writer } = this.parts;
    const { signal, token, edits = [] } = caller;
    const mustWait = (book: Bookkeeping, now: number) =>
      !signal.aborted && now < giveUpAt && isRunning(book, request, now);
    const checked = signal.aborted ? undefined : await this.#check(request, edits);
    const { stopped, waits } = await writer.update(
      (book, now): Decision & { stopped?: NotRun; waits?: true } => {
        const over =
          book.end !== null || signal.aborted || (token !== undefined && book.lease?.token !== token);
        if (over || !checked) return noteStopped(book, request, PASS_OVER);
        if (mustWait(book, now)) return { book, lazy: true, waits: true };
        const dealtWith = closeUnknown(book, (key) => edits.some((edit) => edit.key === key && !edit.line));
        const admitted = admit(
          dealtWith,
          request,
          checked,
          { joined, runningUntil: this.#runningUntil(now) },
          now,
        );
        return admitted.lazy ? { ...admitted, book } : admitted;
      },
    );
    if (!waits) return { stopped, warnings: checked?.verdict.unwrapOr(undefined)?.warnings ?? [] };

    while (mustWait(writer.book, writer.clock.now())) {
      await pause(writer.clock, LOOK_EVERY, signal);
      await writer.refresh();
    }
    return this.#begin(request, caller, true, giveUpAt);
  }

  /** The prohibitions are read last, since anything slow before them is time in which one may be added. */
  async #check(request: Planned, edits: readonly Edit[]): Promise<Checked> {
    const { runbook, writer, read, guard, poller } = this.parts;
    const { action, subject, command } = request;
    const judge = () =>
      guard.judge(
        { action, subject, command },
        edits.flatMap(({ line }) => line ?? []),
      );
    const dispatches = await judgeDispatches(runbook.dispatches, read, writer);
    const verdict = await judge();
    if (verdict.isErr() || !needsApproval(request, verdict.value))
      return { verdict, dispatches, readings: undefined };
    const readings = await poller.peek();
    return { verdict: await judge(), dispatches, readings };
  }

  /** An owner need not say that it is running one, since a successor proves that it no longer is. */
  #runningUntil(now: number): number | undefined {
    return this.parts.writer.epoch === undefined ? now + 3 * RENEW_EVERY : undefined;
  }

  #keepRenewing(request: Planned): () => void {
    const { writer } = this.parts;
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
  request: Planned,
  work: Work<Value>,
  signal: AbortSignal,
): Promise<InterventionResult<Value>> {
  try {
    return { outcome: "done", reason: `${describeAction(request)} was done.`, value: await work(signal) };
  } catch (thrown) {
    // Work that was cut short may or may not have taken effect.
    return signal.aborted
      ? { outcome: "unknown-outcome", reason: `${describeAction(request)} was cut short.` }
      : { outcome: "failed", reason: hideSecrets(messageOf(thrown)) };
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
