export { type Clock, systemClock } from "./clock.ts";
export { type Duration, formatDuration, parseDuration } from "./duration.ts";
export { WatchError } from "./error.ts";
export type { Json } from "./json.ts";
export { type Ledger, ledgerSchema, linesOf, renderLedger } from "./ledger/ledger.ts";
export type { Line, RecordLine, SituationalLine, StandingLine } from "./ledger/line.ts";
export { appendRetired, type Retired } from "./ledger/retired.ts";
export { createLedger } from "./markdown/layout.ts";
export { parseLedger } from "./markdown/parse.ts";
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
