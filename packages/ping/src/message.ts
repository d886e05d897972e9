import * as z from "zod/mini";

export const severitySchema = z.enum(["info", "warning", "critical"]);
export type Severity = z.infer<typeof severitySchema>;

/** One sourced figure or state. */
const evidenceSchema = z.object({
  subject: z.string(),
  value: z.string(),
  source: z.string(),
  at: z.string(),
});
export type EvidenceEntry = z.infer<typeof evidenceSchema>;

const singleSchema = z.object({
  /** The same on every attempt at every sink. An answer names it. */
  id: z.string(),
  watch: z.string(),
  key: z.string(),
  type: z.enum(["ask", "report", "notice", "correction", "recovery", "reminder", "group"]),
  severity: severitySchema,
  at: z.string(),
  /** The id of the ping that this message follows up. */
  about: z.optional(z.string()),
  title: z.optional(z.string()),
  corrections: z.array(z.string()),
  body: z.string(),
  stakes: z.optional(z.string()),
  options: z.optional(z.array(z.string())),
  recommendation: z.optional(z.string()),
  expiresAt: z.optional(z.string()),
  /** What happens if nobody answers. */
  otherwise: z.optional(z.string()),
  evidence: z.array(evidenceSchema),
  /** How to answer an ask, in words. It is added as the message is sent. */
  howToAnswer: z.optional(z.string()),
  /** A signed link at which to answer. It is added as the message is sent, and must not be stored or logged. */
  answerUrl: z.optional(z.string()),
  /** The consumer's own words for it. They are added as the message is sent. */
  wording: z.optional(z.string()),
  /** How an ask ended, such as who answered what. */
  ended: z.optional(z.string()),
});

export const messageShape = z.extend(singleSchema, {
  /** In a `group`: the pings that it stands for. Each keeps its own id, corrections and evidence. */
  items: z.optional(z.array(singleSchema)),
});

/** What a sink is given. It is data, so a bot can draw buttons from `options`; `renderMessage` gives its text. */
export type Message = z.infer<typeof messageShape>;
export const messageSchema: z.ZodMiniType<Message> = messageShape;
