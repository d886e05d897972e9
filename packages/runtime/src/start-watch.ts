import type { WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type Ending, Keeper, type RunOptions } from "./keeper.ts";
import type { Runbook } from "./runbook.ts";

export interface RunningWatch {
  readonly name: string;
  /** Settles when the watch has stopped, and never rejects. */
  readonly done: Promise<Ending>;
  /** Aborts a running `act`, saves, and lets the watch go. Nothing already told will repeat. */
  stop(): Promise<Ending>;
}

/**
 * Runs a watch in this process until it ends or is stopped. It resumes from what the store holds.
 *
 * @example const watch = (await startWatch(deploy, { store, signal }))._unsafeUnwrap();
 */
export function startWatch(runbook: Runbook, options: RunOptions): Promise<Result<RunningWatch, WatchError>> {
  return toResult(async () => {
    const keeper = new Keeper(runbook, options);
    await keeper.start((book, now) => (book.nextPollAt === null ? book : { ...book, nextPollAt: now }));
    return { name: runbook.name, done: keeper.done, stop: () => keeper.stop() };
  });
}
