import { orThrow, WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import { checkName } from "./names.ts";
import type { Store } from "./store.ts";

/** Throws for a name that the store holds nothing under, so that a misspelt one is not taken for a new watch. */
export async function requireKnown(store: Store, watch: string): Promise<void> {
  if ((await store.list(orThrow(checkName(watch)))).length > 0) return;
  throw new WatchError(
    "unknown-watch",
    `The store has no watch named ${quote(watch)}. Check the name, or arm or start it first.`,
  );
}
