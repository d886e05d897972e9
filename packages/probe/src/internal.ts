/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { awsFormWarning } from "./aws-cron.ts";
export {
  describeCadence,
  everySchema,
  firesBetween,
  looksLikeCron,
  nextBeat,
  nextFire,
  parseCadence,
  usualInterval,
} from "./cadence.ts";
export { type Cadence, cadenceSchema } from "./cadence-schema.ts";
export { BACKLOG_LIMIT } from "./gate/backlog.ts";
export { isGaining, isShortOfWakes } from "./gate/catch-up.ts";
export { describeMove } from "./gate/delta.ts";
export { pendingShape } from "./gate/pending.ts";
export { trackName } from "./gate/sets.ts";
export { ABSENT, LISTED } from "./gate/state.ts";
export { HTTP_FIELDS } from "./http-fields.ts";
export { NEEDS } from "./mechanism.ts";
export { briefOwner } from "./preflight/brief.ts";
export { judged } from "./shape.ts";
