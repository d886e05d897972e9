/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { messageShape, severitySchema } from "./message.ts";
export { attemptDelivery } from "./sink.ts";
export { answerSchema, sinksFor } from "./state.ts";
