/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */
export { within } from "./deadline.ts";
export { decodeText } from "./decode.ts";
export { DAY, durationSchema, HOUR, MINUTE, positiveDurationSchema, SECOND } from "./duration.ts";
export { codeOf, fail, isWatchError, messageOf, orThrow, toResult, toWatchError } from "./error.ts";
export { hashText } from "./hash.ts";
export { jsonSchema, MAX_DEPTH, own, sameJson, stableJson } from "./json.ts";
export { applyEdits, type Edit, editSchema } from "./ledger/edit.ts";
export { findLine, MAX_LEDGER_BYTES } from "./ledger/ledger.ts";
export { isKey, ownKey } from "./ledger/line.ts";
export { MAX_OUTPUT_BYTES } from "./reading.ts";
export { byteLength, clip, count, hideCredentials, oneLine, printable, quote } from "./text.ts";
export { formatAge, formatTime, parseTime } from "./time.ts";
export { functionSchema, validate, validateStandard } from "./validate.ts";
