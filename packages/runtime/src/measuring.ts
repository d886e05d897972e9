export { readEvidence, readMeasurements, recordEvidence, thumbPing } from "./api/evidence.ts";
export { type GradeBeatOptions, type Grader, gradeBeat } from "./watches/grade-beat.ts";
export type { Promoted, Reviewer, Runner } from "./watches/jobs.ts";
export { type OperatingStateOptions, operatingState } from "./watches/operating-state.ts";
export type { Improvement, Red } from "./watches/proposal-store.ts";
export {
  declineProposal,
  listProposals,
  markImprovement,
  promoteProposal,
  proposeWatch,
  rest,
  reviewProposal,
} from "./watches/proposals.ts";
export { type ThresholdOptions, type ThresholdState, threshold } from "./watches/threshold.ts";
