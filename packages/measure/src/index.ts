export { type Alarm, type AlarmReason, alarmSchema, checkThreshold, greenAlarm } from "./alarm.ts";
export { Evidence } from "./evidence.ts";
export { type Five, type MeasureOptions, type Metrics, measure, metricsOf } from "./five.ts";
export { parseGrade, repliesToGrade, type ToGrade } from "./grading.ts";
export {
  askToRest,
  BUILT_IN_INTENTIONS,
  type Intention,
  ownersOfRed,
  type Rest,
  restSchema,
} from "./intention.ts";
export { type Dimension, type Item, itemise } from "./itemise.ts";
export { type Colour, type Measurement, type Ratio, ratio, renderCard } from "./measurement.ts";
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
export { type Edge, type Grade, parseRow, type Row, type RowDraft } from "./row.ts";
export type { Spending } from "./spending.ts";
export { builtInThresholds, parseThreshold, type Threshold, type ThresholdDraft } from "./threshold.ts";
export type { Usd } from "./usd.ts";
