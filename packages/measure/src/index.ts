export { type Alarm, type AlarmReason, alarmSchema, checkThreshold, greenAlarm } from "./alarm.ts";
export { type Colour, renderCard } from "./card.ts";
export { Evidence } from "./evidence.ts";
export { type Five, type MeasureOptions, type Metrics, measure, metricsOf, spentToday } from "./five.ts";
export { GRADE_BEAT, parseGrade, repliesToGrade, type ToGrade } from "./grading.ts";
export {
  askToRest,
  BUILT_IN_INTENTIONS,
  type Intention,
  isRested,
  ownersOfRed,
  type Rest,
  restSchema,
} from "./intention.ts";
export { DIMENSIONS, type Dimension, type Item, itemise } from "./itemise.ts";
export { type Measurement, type Ratio, ratio } from "./measurement.ts";
export { type Gauge, measurementGauges, renderPrometheus } from "./prometheus-text.ts";
export {
  decline,
  type Proposal,
  type ProposalDraft,
  promote,
  proposalSchema,
  propose,
  review,
} from "./proposal.ts";
export { EDGES, type Edge, type Grade, parseRow, type Row, type RowDraft } from "./row.ts";
export { addRows, emptyScorebook, type Scorebook, scorebookSchema } from "./scorebook.ts";
export { builtInThresholds, parseThreshold, type Threshold, type ThresholdDraft } from "./threshold.ts";
export { compareUsd, sumUsd, type Usd, usdSchema } from "./usd.ts";
