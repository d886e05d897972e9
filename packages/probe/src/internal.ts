/** What the other `@watch` packages use. It is not for consumers, and may change in any release. */
export {
  describeCadence,
  everySchema,
  firesBetween,
  looksLikeCron,
  nextBeat,
  usualInterval,
} from "./cadence.ts";
export { cadenceSchema } from "./cadence-schema.ts";
export { LISTED } from "./gate/members.ts";
export { ABSENT } from "./gate/state.ts";
