import { orThrow, type StandingLine, WatchError } from "@watch/core";
import { clip, forbids, messageOf, quote, validate } from "@watch/core/internal";
import { changeText } from "@watch/probe";
import { type Guards, obstacle } from "../decide/guard.ts";
import { closeIntervention, closeUnknown, openIntervention } from "../decide/interventions.ts";
import { standingLines } from "../decide/standing.ts";
import type { Decision } from "../model/bookkeeping.ts";
import {
  describeAction,
  type Intervention,
  type InterventionResult,
  type NotRun,
  type Request,
  refusal,
  requestSchema,
} from "../model/intervention.ts";
import type { Wake } from "../model/journal.ts";
import { syncLedger } from "./ledger.ts";
import { judgeDispatches, measureConditions, withForbidden } from "./standing.ts";
import type { Run } from "./watch.ts";

/** The pass that an intervention belongs to. */
export interface Setting {
  signal: AbortSignal;
  /** The lease that must still be held, for a call from `act`. */
  token?: string;
  /** What it is being done about, for the pass record. */
  condition: string;
  /** What this pass has recorded and retired, but not yet committed. */
  recorded?: readonly StandingLine[];
  retired?: readonly string[];
}

export function conditionOf(wake: Pick<Wake, "event" | "reason" | "changes">): string {
  const changes = wake.changes.map((change) => `${change.check}: ${changeText(change, 120)}`);
  return clip(changes.join("; ") || wake.reason || wake.event, 300);
}

/** Runs an action on the watched system, unless something forbids it. Its opening and its outcome are each a commit. */
export async function carryOut<Value>(
  run: Run,
  setting: Setting,
  intervention: Intervention,
  work: (signal: AbortSignal) => Value | Promise<Value>,
): Promise<InterventionResult<Value>> {
  const { writer, runbook } = run;
  const request = orThrow(validate(requestSchema, intervention, "bad-intervention", "The intervention"));
  const unknown = request.affects?.find((check) => !Object.hasOwn(runbook.checks, check));
  if (unknown !== undefined)
    throw new WatchError(
      "bad-intervention",
      `The intervention affects ${quote(unknown)}, which is not a check.`,
    );

  const guards = setting.signal.aborted ? PASS_OVER : await readGuards(run, setting, request);
  const { stopped } = await writer.update((before, now): Decision & { stopped?: NotRun } => {
    const book = closeUnknown(before, (key) => setting.retired?.includes(key) ?? false);
    const over =
      book.end !== null ||
      setting.signal.aborted ||
      (setting.token !== undefined && book.lease?.token !== setting.token);
    const stopped = over ? PASS_OVER : "outcome" in guards ? guards : obstacle(book, request, guards, now);
    if (!stopped) return openIntervention(book, request, now);
    const forbidden = stopped.outcome === "refused" && stopped.code === "prohibition";
    const noted = forbidden ? withForbidden(before, stopped.by, request) : before;
    return {
      book: noted,
      lazy: noted === before,
      stopped,
      journal: [{ event: "intervention", action: request.action, subject: request.subject, ...stopped }],
    };
  });
  if (stopped) return stopped;
  await syncLedger(run);

  const result = await attempt(request, setting.signal, work);
  if (result.outcome === "unknown-outcome") return result;
  const error = result.outcome === "done" ? undefined : result.reason;
  await writer.update((book, now) => ({
    ...closeIntervention(book, request, { error, condition: setting.condition }, now),
    keep: true,
  }));
  return result;
}

const PASS_OVER = refusal("pass-over", "The pass has timed out or was stopped, or the watch has ended.");

/** Reads the prohibitions again, and measures the conditions of those that matter, just before the action. */
async function readGuards(run: Run, { recorded = [] }: Setting, request: Request): Promise<Guards | NotRun> {
  const read = async () =>
    (await syncLedger(run)).map((ledger) =>
      [...standingLines(ledger), ...recorded].filter((line) => forbids(line, request)),
    );
  const first = await read();
  const conditions = await measureConditions(run, first.unwrapOr([]));
  const dispatches = await judgeDispatches(run);
  // Probes take time, in which a prohibition may have been typed. Its condition is unmeasured, so it binds.
  const waited = Object.keys(conditions).length > 0 || run.runbook.dispatches !== undefined;
  return (waited ? await read() : first).match(
    (standing) => ({ standing, conditions, dispatches }),
    ({ message }) => refusal("damaged-ledger", message),
  );
}

async function attempt<Value>(
  request: Request,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Value | Promise<Value>,
): Promise<InterventionResult<Value>> {
  try {
    return { outcome: "done", reason: `${describeAction(request)} was done.`, value: await work(signal) };
  } catch (thrown) {
    // Work that was cut short may or may not have taken effect.
    return signal.aborted
      ? { outcome: "unknown-outcome", reason: `${describeAction(request)} was cut short.` }
      : { outcome: "failed", reason: messageOf(thrown) };
  }
}
