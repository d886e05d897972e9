export { type AnswerDraft, acknowledge, answer } from "./answer.ts";
export { shortId } from "./ask-id.ts";
export { notify, type PingDecision, type PingReason, type ResolveOptions, raise, resolve } from "./dedup.ts";
export type { AskDraft, EvidenceDraft, PingDraft, ReportDraft } from "./draft.ts";
export { type Drained, type DrainOptions, drain } from "./drain.ts";
export type { PingKey } from "./key.ts";
export { type EvidenceEntry, type Message, messageSchema, type Severity } from "./message.ts";
export { nextDelivery, recordAttempt, retryRefused } from "./outbox.ts";
export type { PingPolicy } from "./policy.ts";
export { reconfigure } from "./reconfigure.ts";
export { nextReleaseAt, release } from "./release.ts";
export { type PingRules, prepareMessage } from "./rules.ts";
export { mute } from "./silence.ts";
export type {
  AnswerChannel,
  Environment,
  ReceiveContext,
  Reply,
  ReplyResult,
  SendContext,
  SendResult,
  Sink,
} from "./sink.ts";
export {
  type Answer,
  createPings,
  type Delivery,
  type Incident,
  type Pings,
  type PingsOptions,
  pingsSchema,
} from "./state.ts";
export { type RenderOptions, renderMessage } from "./template.ts";
