export { armWatch, disarmWatch, triggerWatch } from "./api/arming.ts";
export { guardCall } from "./api/guard.ts";
export { watchHandler } from "./api/handler.ts";
export { addInstance, type RunningInstances, startInstances } from "./api/instances.ts";
export { readJournal } from "./api/journal.ts";
export { editLedger, type LedgerOptions, loadLedger, loadLedgerHistory, pruneLedger } from "./api/ledger.ts";
export { exportLedger, importLedger } from "./api/ledger-export.ts";
export { listenForAnswers } from "./api/listen.ts";
export { moveWatch } from "./api/move.ts";
export { type Briefing, beginPass, endPass, intervene, type PassEnding } from "./api/pass.ts";
export {
  acknowledgePing,
  answerPing,
  mutePings,
  resolvePing,
  retryPings,
  type SentPing,
  sendNotice,
  sendPing,
} from "./api/pings.ts";
export { type Pushed, pushEvent } from "./api/push.ts";
export { type Report, readReport } from "./api/report.ts";
export { runbookPage } from "./api/runbook-page.ts";
export { type RunningWatch, type StartOptions, startWatch } from "./api/start.ts";
export { readStatus } from "./api/status.ts";
export { type Ticked, type TickOptions, tick } from "./api/tick.ts";
export { type Health, needsAttention, type Status } from "./decide/status.ts";
export type { Ending } from "./engine/owner.ts";
export type { ActionCall, ActionContext, ActionDefinition } from "./model/action.ts";
export type { Board, Changes, Check, Checks, ValueOf } from "./model/board.ts";
export { defineSkill, type SkillTemplate } from "./model/define-skill.ts";
export { defineWatch, givenAtStart } from "./model/define-watch.ts";
export { inbox } from "./model/inbox.ts";
export type { Intervention, InterventionResult, OpenIntervention } from "./model/intervention.ts";
export type { JournalLine, Wake } from "./model/journal.ts";
export type { JudgedDispatch, OpenPing, Pass, PassLine, Spend } from "./model/pass.ts";
export type { Reason } from "./model/reason.ts";
export type { Runbook, WatchDefinition } from "./model/runbook.ts";
export type { Skill } from "./model/skill.ts";
export { defineTemplate, type Template } from "./model/template.ts";
export type { Host, RunOptions, StoreOptions } from "./ports/options.ts";
export type { Claim, Claimant, Committed, SignOfLife, Store, Stored, Write } from "./ports/store.ts";
export { type KvStoreOptions, kvStore } from "./stores/kv/store.ts";
export type { KeyValue } from "./stores/kv/values.ts";
export { memoryStore } from "./stores/memory.ts";
