import { type Clock, WatchError } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import { askToYield, ownerYields } from "../decide/following.ts";
import type { Claim, Claimant, Store } from "../ports/store.ts";
import { pause } from "./scheduler.ts";
import { Writer } from "./writer.ts";

const LONGEST_WAIT = 30 * SECOND;
/** A follower that has just claimed a watch has not yet stored that it yields. */
const SHORTEST_WAIT = SECOND;
const TRY_EVERY = 50;

/** Claims a watch for an owner. A follower that has it is asked to yield; with any other owner it throws. */
export async function claimWatch(
  { store, clock, signal }: { store: Store; clock: Clock; signal: AbortSignal | undefined },
  watch: string,
  claimant: Claimant,
  { yields }: { yields?: boolean | undefined },
): Promise<Claim> {
  const began = clock.now();
  for (;;) {
    const claim = await store.claim(watch, claimant);
    if (!("owner" in claim)) return claim;
    const waited = clock.now() - began;
    const mayAsk = !yields && waited < LONGEST_WAIT && !signal?.aborted;
    if (!mayAsk || !(await askOwner(await Writer.open({ store, watch, clock }), waited)))
      throw new WatchError("owned", `${watch} is already running in ${claim.owner}. Stop that one first.`);
    await pause(clock, TRY_EVERY, signal ?? new AbortController().signal);
  }
}

/** Says whether the watch may yet come free. */
async function askOwner(writer: Writer, waited: number): Promise<boolean> {
  if (ownerYields(writer.book)) await writer.update((book, now) => askToYield(book, now + LONGEST_WAIT));
  const { wantedUntil = 0, follow } = writer.book;
  return wantedUntil > writer.clock.now() || (follow !== undefined && waited < SHORTEST_WAIT);
}
