import { systemClock, type WatchError } from "@watch/core";
import { sameJson } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { takeUnseen } from "../decide/following.ts";
import { Writer } from "../engine/writer.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Wake } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions, StoreOptions } from "../ports/options.ts";
import { type RunningWatch, startAs } from "./start.ts";

type Mark = Bookkeeping["follow"];

/** Changes what a watch says of who may follow it, and gives what it then says. */
export async function markFollowed(
  watch: string,
  change: (mark: Mark) => Mark,
  { store, clock = systemClock }: StoreOptions,
): Promise<Mark> {
  const writer = await Writer.open({ store, watch, clock });
  const { book } = await writer.update((book) => {
    const follow = change(book.follow);
    return sameJson(follow, book.follow) ? { book, lazy: true } : { book: { ...book, follow } };
  });
  return book.follow;
}

/** Runs a watch until it ends, is armed again, or is wanted by a process that is no follower. */
export function startFollowing(
  runbook: Runbook,
  options: RunOptions,
): Promise<Result<RunningWatch, WatchError>> {
  return startAs(runbook, options, { untilRearmed: true, yields: true });
}

/** Takes the wake that awaits an agent, unless one has been shown it. Of processes that ask together, one gets it. */
export async function handOut(
  watch: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Wake | undefined> {
  const writer = await Writer.open({ store, watch, clock });
  return (await writer.update(takeUnseen)).wake;
}
