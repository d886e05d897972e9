import type { Instant } from "../time.ts";

/** An agent that was sent off to work. */
export interface Dispatch {
  id: string;
  /** Whether it claims to be running. */
  running: boolean;
  /** Its last sign of life, or else when it was dispatched. */
  lastSeenAt: Instant;
  /** When it was sent the oldest message that it has not answered. */
  messagedAt?: Instant | undefined;
}

export type DispatchVerdict =
  | "finished"
  | "alive"
  /** It has shown no life for its window. Send it a message. */
  | "silent"
  | "awaiting-reply"
  | "wedged";

/**
 * Silence alone is never a wedge, because silence is most of what a watch sees. The windows, in
 * milliseconds, depend on the work, so there is no default.
 */
export function judgeDispatch(
  dispatch: Dispatch,
  windows: { window: number; replyWindow: number },
  now: Instant,
): DispatchVerdict {
  const { running, lastSeenAt, messagedAt } = dispatch;
  if (!running) return "finished";
  if (+now - +lastSeenAt < windows.window) return "alive";
  if (messagedAt === undefined || +messagedAt < +lastSeenAt) return "silent";
  return +now - +messagedAt >= windows.replyWindow ? "wedged" : "awaiting-reply";
}
