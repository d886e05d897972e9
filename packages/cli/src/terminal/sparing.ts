import type { WatchError } from "@watch/core";
import { hideCredentials, MINUTE, oneLine } from "@watch/core/internal";
import { warn } from "./output.ts";

/** Shows each trouble once a minute at most. A store that is away is one trouble, however many watches meet it. */
export function sparingWarner(): (error: WatchError, watch?: string) => void {
  const shownAt = new Map<string, number>();
  return ({ code, message }, watch) => {
    const now = Date.now();
    for (const [key, at] of shownAt) {
      if (now - at < MINUTE) break;
      shownAt.delete(key);
    }
    const shared = code === "store-failed" || watch === undefined;
    const text = oneLine(hideCredentials(shared ? message : `${watch}: ${message}`), 1000);
    const key = code === "store-failed" ? code : text;
    if (shownAt.has(key)) return;
    shownAt.set(key, now);
    warn(text);
  };
}
