export { type Clock, systemClock } from "./clock.ts";
export { type Duration, formatDuration, parseDuration } from "./duration.ts";
export { WatchError } from "./error.ts";
export type { Json } from "./json.ts";
export {
  failedReading,
  type Measured,
  type Reading,
  type ReadingOptions,
  type StreamBatch,
  streamReading,
  toReading,
  type Unmeasured,
} from "./reading.ts";
export type { Instant } from "./time.ts";
