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
