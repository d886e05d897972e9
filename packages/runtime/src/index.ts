export { type Briefing, beginPass, endPass, intervene, type PassEnding } from "./agent-pass.ts";
export { armWatch, disarmWatch, triggerWatch } from "./arming.ts";
export type { Board, Changes, Check, Checks, ValueOf } from "./board.ts";
export { defineWatch, givenAtStart } from "./define-watch.ts";
export type { JournalLine, Wake } from "./journal.ts";
export type { Ending } from "./keeper.ts";
export type { Improvement, Red } from "./measuring/desk.ts";
export {
  declineProposal,
  listProposals,
  markImprovement,
  promoteProposal,
  proposeWatch,
  rest,
  reviewProposal,
} from "./measuring/desk-edits.ts";
export { type GradeBeatOptions, type Grader, gradeBeat } from "./measuring/grade-beat.ts";
export type { Promoted, Reviewer, Runner } from "./measuring/jobs.ts";
export { type OperatingStateOptions, operatingState } from "./measuring/operating-state.ts";
export { readMeasurements, recordEvidence } from "./measuring/scores.ts";
export { type ThresholdOptions, type ThresholdState, threshold } from "./measuring/threshold.ts";
export { thumbPing } from "./measuring/thumb.ts";
export { moveWatch } from "./move-watch.ts";
export { acknowledgePing, answerPing, mutePings } from "./operator.ts";
export { runbookPage } from "./page.ts";
export type { Intervention, InterventionResult } from "./pass/intervention.ts";
export type { Pass, PassLine } from "./pass/pass.ts";
export type { Reason } from "./reason.ts";
export type { Host, RunOptions, StoreOptions } from "./run.ts";
export type { Runbook, WatchDefinition } from "./runbook.ts";
export { type RunningInstances, startInstances } from "./start-instances.ts";
export { type RunningWatch, startWatch } from "./start-watch.ts";
export { type Health, needsAttention, readStatus, type Status } from "./status.ts";
export { type KvStoreOptions, kvStore } from "./store/kv-store.ts";
export type { KeyValue } from "./store/kv-values.ts";
export { memoryStore } from "./store/memory-store.ts";
export type { Claim, Claimant, Committed, SignOfLife, Store, Stored, Write } from "./store/store.ts";
export { addInstance, defineTemplate, type Template } from "./template.ts";
export { type Ticked, type TickOptions, tick } from "./tick.ts";
