import { orThrow, streamReading } from "@watch/core";
import { SECOND, validate } from "@watch/core/internal";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";

export const MAX_EVENT_BYTES = 1024 * 1024;

export const inboxOptionsSchema = z
  .strictObject({
    /** How a webhook proves who sent it. Without it, the inbox takes no webhooks. */
    verify: z.optional(z.enum(["github", "standard", "bearer"])),
    /** The variable that holds the webhook's secret. */
    env: z.optional(
      z.string().check(z.regex(/^(?!whsec_)[A-Za-z_]\w*$/, "expected a variable's name, and not its value")),
    ),
  })
  .check(
    z.refine(
      ({ verify, env }) => (verify === undefined) === (env === undefined),
      "a webhook needs both `verify` and `env`",
    ),
  );
export type InboxOptions = z.infer<typeof inboxOptionsSchema>;

/**
 * A stream of the events that `pushEvent`, `watchctl push` or a webhook has pushed. Each item is one event as JSON text.
 *
 * @example checks: { alerts: inbox(), pulls: inbox({ verify: "github", env: "GITHUB_WEBHOOK_SECRET" }) }
 */
export function inbox(options: InboxOptions = {}): Probe<readonly string[]> {
  const source = "pushed events";
  const probe: Probe<readonly string[]> & { inbox: InboxOptions } = {
    kind: "stream",
    source,
    timeout: 30 * SECOND,
    inbox: orThrow(validate(inboxOptionsSchema, options, "bad-probe", "inbox")),
    // The events are in a watch's store, so its poller fills this reading in.
    read: async ({ now }) => streamReading({ items: [], cursor: null }, { source, at: now }),
  };
  return probe;
}

export function inboxOf(probe: Probe): InboxOptions | undefined {
  return "inbox" in probe ? inboxOptionsSchema.safeParse(probe.inbox).data : undefined;
}

/** One inbox's document. Its events are numbered from 1, and kept as they came until a pass has handled them. */
export const queueSchema = z.object({
  format: z.literal(1),
  last: z.int(),
  events: z.array(z.object({ number: z.int(), bytes: z.int(), json: z.string() })),
  /** The hashes of the latest ids, oldest first. */
  ids: z.array(z.string()),
});
export type Queue = z.infer<typeof queueSchema>;

export const emptyQueue: Queue = { format: 1, last: 0, events: [], ids: [] };
