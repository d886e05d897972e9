import { systemClock, WatchError } from "@watch/core";
import { codeOf, formatTime, messageOf, onAbort, SECOND, secretHider, within } from "@watch/core/internal";
import { writeBrief } from "../decide/brief.ts";
import { type Effects, lapsedOutcome } from "../decide/pass.ts";
import { openPingsOf } from "../decide/pings.ts";
import type { Wake } from "../model/journal.ts";
import { TICK_LOG } from "../model/names.ts";
import type { Spend } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions, WakeContext } from "../ports/options.ts";
import { act } from "./act.ts";
import type { OpenWatch } from "./watch.ts";

/** How long a stop waits for a wake that is being handed over, which would otherwise be told twice. */
const GRACE = 2 * SECOND;

/** Runs the pass that is due in a process that owns the watch. It says whether that completed a heartbeat. */
export async function runPass(
  { writer, passes, interventions, meter }: Pick<OpenWatch, "writer" | "passes" | "interventions" | "meter">,
  runbook: Runbook,
  options: RunOptions,
  stopping: AbortSignal,
): Promise<boolean> {
  const { clock, book } = writer;
  if (book.lease) {
    await passes.close(book.lease.token, lapsedOutcome(book.lease));
    return false;
  }
  // Whatever stops a pass from opening is in the bookkeeping, which also says when to try again.
  const opened = (await passes.open(options.ack ? "awaiting" : "process")).unwrapOr(undefined);
  if (!opened) return false;

  const { attempt, lease, beat } = opened;
  const context = {
    brief: ({ limit }: { limit?: number } = {}) =>
      writeBrief(runbook, writer.book, opened, clock.now(), limit),
    spend: (spend: Spend) => meter.spend(attempt?.wake.id, spend),
    openPings: attempt ? openPingsOf(writer.book.pings, clock.now()) : [],
  };
  const hide = secretHider(options.env);
  let effects: Effects = {};
  try {
    if (attempt) await handOver(attempt.wake, context, runbook, options, stopping);
    if (lease.holder === "awaiting") return beat;
    if (attempt && runbook.act) {
      effects = await within({ what: "act", timeout: runbook.timeout, clock, signal: stopping }, (signal) =>
        act(
          runbook,
          { ...opened, attempt },
          { writer, interventions, meter, context, deps: options.deps, signal, hide },
        ),
      );
    }
  } catch (thrown) {
    const stopped = stopping.aborted && codeOf(stopping.reason) !== "deadline";
    const error = hide(messageOf(stopping.aborted ? stopping.reason : thrown));
    await passes.close(lease.token, stopped ? { type: "abandoned" } : { type: "failed", error });
    return false;
  }
  await passes.close(lease.token, { type: "completed", effects });
  return beat;
}

/** Gives the wake to the runbook's tick command if it has one, and else to `onWake`. */
async function handOver(
  wake: Wake,
  context: Omit<WakeContext, "signal">,
  { tickCmd, timeout }: Pick<Runbook, "tickCmd" | "timeout">,
  { store, clock = systemClock, host, onWake }: Pick<RunOptions, "store" | "clock" | "host" | "onWake">,
  stopping: AbortSignal,
): Promise<void> {
  if (tickCmd === undefined && !onWake) return;
  const graceOver = new AbortController();
  let cancelGrace: (() => void) | undefined;
  const beginGrace = () => {
    cancelGrace = clock.after(codeOf(stopping.reason) === "deadline" ? 0 : GRACE, () => graceOver.abort());
  };
  if (stopping.aborted) beginGrace();
  const unlisten = onAbort(stopping, beginGrace);

  const log = (output: string) =>
    store.append(wake.watch, TICK_LOG, [
      JSON.stringify({ at: formatTime(clock.now()), id: wake.id, attempt: wake.attempt, output }),
    ]);
  try {
    await within({ what: "The handler", timeout, clock, signal: graceOver.signal }, (signal) => {
      if (tickCmd === undefined) return onWake?.(wake, { ...context, signal });
      if (host?.runTick) return host.runTick(tickCmd, wake, { ...context, signal, log });
      throw new WatchError(
        "no-host",
        "A tickCmd needs a host that runs commands. Start the watch from @watch/runtime/node.",
      );
    });
  } finally {
    unlisten();
    cancelGrace?.();
  }
}
