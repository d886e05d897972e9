/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { answerSecret, linkSettings, withWayToAnswer } from "./answer-link.ts";
export { isOfWatch, verifyAsk } from "./ask-id.ts";
export { endingOf } from "./ending.ts";
export { fromHex, hmac, isSigned } from "./hmac.ts";
export { messageShape, severitySchema } from "./message.ts";
export { dueDeliveries, type Receipt, receiptOf, receiptSchema, recordReceipts } from "./outbox.ts";
export { pingRulesShape } from "./rules.ts";
export { attemptDelivery } from "./sink.ts";
export { parseSecret } from "./sinks/webhook.ts";
export { answerSchema, sinksFor } from "./state.ts";
