import { MINUTE } from "@watch/core/internal";

export const KEEP_ALIVE = 3 * MINUTE;

/** Each kept connection is an open file, and a process is often allowed only 1,024. */
const MAX_ORIGINS = 256;

/** When each origin that has a place was last polled. */
const places = new Map<string, number>();

/** Whether a connection to `origin` may stay open after a poll. One that has a place keeps it while it is polled. */
export function mayKeepAlive(origin: string, now: number): boolean {
  if (!places.has(origin) && places.size >= MAX_ORIGINS) {
    for (const [other, polledAt] of places) if (Math.abs(now - polledAt) >= KEEP_ALIVE) places.delete(other);
    if (places.size >= MAX_ORIGINS) return false;
  }
  places.set(origin, now);
  return true;
}
