import { WatchError } from "@watch/core";
import type { Store, Write } from "./store.ts";

export const MAX_CONFLICTS = 200;

export const fencedError = (watch: string) =>
  new WatchError("fenced", `Another process has taken over ${watch}, so this one has stopped.`);
export const contendedError = (watch: string) =>
  new WatchError("contended", `Other processes keep changing ${watch}. Try again.`);

/** Reads, decides and commits, and starts again whenever someone else has committed first. */
export async function revise<Value>(
  { store, watch, epoch }: { store: Store; watch: string; epoch?: number | undefined },
  decide: () => Promise<{ result: Value; writes: readonly Write[] } | "conflict">,
): Promise<Value> {
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    const decided = await decide();
    if (decided === "conflict") continue;
    if (decided.writes.length === 0) return decided.result;
    const { outcome } = await store.commit(watch, decided.writes, epoch);
    if (outcome === "committed") return decided.result;
    if (outcome === "fenced") throw fencedError(watch);
  }
  throw contendedError(watch);
}
