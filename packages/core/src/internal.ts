/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { findSecrets, hideCredentials, SECRET_HEADER } from "./credentials.ts";
export type { Cutoff } from "./deadline.ts";
export { onAbort, within, withinLazily } from "./deadline.ts";
export { decodeText, encodingOf } from "./decode.ts";
export { DAY, durationSchema, HOUR, MINUTE, positiveDurationSchema, SECOND } from "./duration.ts";
export { codeOf, fail, isWatchError, messageOf, toResult, toWatchError } from "./error.ts";
export { checkPattern } from "./guard/pattern.ts";
export { hashText } from "./hash.ts";
export { jsonOrNothing, jsonSchema, MAX_DEPTH, MAX_OUTPUT_BYTES, own, sameJson, stableJson } from "./json.ts";
export { QUIET_STREAK_TO_RETIRE, suggestsRetirement } from "./ledger/distil.ts";
export { applyEdits, type Edit, editSchema } from "./ledger/edit.ts";
export { MAX_LEDGER_BYTES } from "./ledger/ledger.ts";
export { MAX_LINE_BYTES, ownKey, tag } from "./ledger/line.ts";
export { ofClass } from "./ledger/members.ts";
export { decideRecord, decideRetire, recordDraft } from "./ledger/record.ts";
export { withSentLine } from "./ledger/refusal.ts";
export { builtInRules, ruleSetSchema } from "./ledger/rules.ts";
export { typedValue } from "./markdown/fields.ts";
export { escapeCode, escapeProse } from "./markdown/inline.ts";
export { writeLine } from "./markdown/write-line.ts";
export { plainName, prohibitionsAgainst } from "./pass/binding.ts";
export { wordsOf } from "./pass/one-way-door.ts";
export { PACE } from "./pass/pacing.ts";
export { codeSuffix } from "./reading.ts";
export { byteLength, clip, count, exceedsBytes, oneLine, printable, quote } from "./text.ts";
export { formatAge, formatTime, parseTime } from "./time.ts";
export { functionSchema, standardSchema, validate, validateStandard } from "./validate.ts";
