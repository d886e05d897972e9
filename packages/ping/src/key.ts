import type { Json, WatchError } from "@watch/core";
import { fail, stableJson } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";

const MAX_LENGTH = 500;

/** Names a condition. A structure gives the same key whatever the order of its properties. */
export type PingKey = string | { readonly [part: string]: Json } | readonly Json[];

export function keyText(key: PingKey): Result<string, WatchError> {
  return (typeof key === "string" ? ok(key.trim()) : stableJson(key)).andThen((text) =>
    text === "" || text.length > MAX_LENGTH
      ? fail(
          "bad-key",
          `A ping's key names its problem in 1 to ${MAX_LENGTH} characters, such as "deploy-failed".`,
        )
      : ok(text),
  );
}
