export type { Every } from "./cadence.ts";
export { changeText, type WakeFacts, wakeText } from "./describe/text.ts";
export { type EachOptions, each } from "./each.ts";
export { fromFunction } from "./function.ts";
export type { Bounds } from "./gate/bounds.ts";
export type { Change } from "./gate/delta.ts";
export { createGate, type Gate, gateSchema, tell } from "./gate/gate.ts";
export type { Matters, ValueChange } from "./gate/matters.ts";
export type { Move } from "./gate/move.ts";
export type { GateEvent, GateWake, QuietEvent } from "./gate/observe.ts";
export { type Observation, type ObserveOptions, observe } from "./gate/observe.ts";
export { expectOutcome } from "./gate/outcome.ts";
export { beginAttempt, failAttempt, openPending, type Pending, pendingSchema } from "./gate/pending.ts";
export { type GateView, nextDeadline, viewGate } from "./gate/view.ts";
export { type LinearPattern, type Mask, masks } from "./masks.ts";
export { chooseMechanism, type Mechanism, type MechanismChoice, type Need } from "./mechanism.ts";
export type { Predicate } from "./modes/sampling.ts";
export {
  decideUntil,
  noProgress,
  type Progress,
  type UntilOptions,
  until,
  type Verdict,
} from "./modes/until.ts";
export {
  type Baseline,
  type Judgment,
  judge,
  type WatchForLine,
  type WatchForOptions,
  watchFor,
} from "./modes/watch-for.ts";
export { renderBrief } from "./preflight/brief.ts";
export { type CronFacts, cronPreflight } from "./preflight/cron.ts";
export type { Cure, Finding } from "./preflight/finding.ts";
export { type PollContext, type PollOptions, type Probe, poll } from "./probe.ts";
export { metric, prometheus } from "./prometheus.ts";
export type { ProbeOptions } from "./shape.ts";
