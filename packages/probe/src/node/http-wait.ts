import { HOUR, parseHttpDate, SECOND } from "@watch/core/internal";
import type { Reply } from "./http-transport.ts";

/** Whether a reply is GitHub's kind of rate limit, whose JSON body would pass for a value. A plain 429 is a reading. */
export function isRateLimit({ status, headers }: Reply): boolean {
  const spent = (status === 403 || status === 429) && resetOf(headers) !== undefined;
  return spent || (status === 403 && "retry-after" in headers);
}

/**
 * How long a reply asks its client to wait, up to an hour. A time is measured against the server's own clock,
 * where it gives one.
 */
export function waitAfter(reply: Reply, now: number): number {
  const { status, headers } = reply;
  if (status !== 503 && status !== 429 && !isRateLimit(reply)) return 0;
  const serverNow = parseHttpDate(headers.date ?? "") || now;
  const asked = headers["retry-after"]?.trim() ?? "";
  const retry = NUMBER.test(asked) ? Number(asked) * SECOND : parseHttpDate(asked) - serverNow;
  const reset = resetOf(headers) ?? 0;
  // GitHub gives the time of the reset. Some others give the seconds that are left, under the same name.
  const untilReset = reset > LONGEST_PERIOD ? reset - serverNow : reset;
  return Math.min(Math.max(retry || 0, untilReset, 0), HOUR);
}

const NUMBER = /^\d+(\.\d+)?$/;
const LONGEST_PERIOD = 365 * 24 * HOUR;

/** In milliseconds, if no request is left. */
function resetOf(headers: Reply["headers"]): number | undefined {
  const reset = headers["x-ratelimit-reset"]?.trim() ?? "";
  const spent = headers["x-ratelimit-remaining"]?.trim() === "0";
  return spent && NUMBER.test(reset) ? Number(reset) * SECOND : undefined;
}
