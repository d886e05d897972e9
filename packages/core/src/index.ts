export { type Clock, systemClock } from "./clock.ts";
export { type Duration, formatDuration, parseDuration } from "./duration.ts";
export { orThrow, WatchError } from "./error.ts";
export { type Call, guard, type Policy, type Verdict } from "./guard/guard.ts";
export type { Shell, ShellCommand } from "./guard/shell.ts";
export type { Json } from "./json.ts";
export { boundedRead, type LedgerRead, type ReadLine } from "./ledger/bounded-read.ts";
export { type Distilled, distil, type Lesson } from "./ledger/distil.ts";
export type { Draft, DraftBasics, KeeperAnswer } from "./ledger/draft.ts";
export { type Ledger, ledgerSchema, linesOf, renderLedger } from "./ledger/ledger.ts";
export type { Line, RecordLine, SituationalLine, StandingLine } from "./ledger/line.ts";
export { type LintFinding, lintLedger } from "./ledger/lint.ts";
export { type Member, membersOf } from "./ledger/members.ts";
export { type Archive, type Pruned, prune } from "./ledger/prune.ts";
export { type Placed, type Recorded, record, retire } from "./ledger/record.ts";
export { Refusal } from "./ledger/refusal.ts";
export { appendRetired, type Retired } from "./ledger/retired.ts";
export {
  type BuiltInClasses,
  type Candidate,
  type ClassDefinition,
  defineRules,
  type RuleSet,
  type RulesDefinition,
} from "./ledger/rules.ts";
export { wakePrompt } from "./ledger/wake-prompt.ts";
export { createLedger } from "./markdown/layout.ts";
export { parseLedger } from "./markdown/parse.ts";
export { binds, type Conditions, forbiddenBy } from "./pass/binding.ts";
export { checkDoor, type Door } from "./pass/one-way-door.ts";
export type { Pace } from "./pass/pacing.ts";
export { planTimers, type Timer, type TimerWishes } from "./pass/timers.ts";
export { type Dispatch, type DispatchVerdict, judgeDispatch } from "./pass/wedge.ts";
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
