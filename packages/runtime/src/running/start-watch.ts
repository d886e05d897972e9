import type { WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { AnswerDraft } from "@watch/ping";
import type { Result } from "neverthrow";
import type { Checks } from "../pass/board.ts";
import { answerPing } from "../pings/ping-edits.ts";
import type { Runbook } from "../runbook/runbook.ts";
import { type Ending, Owner } from "./owner.ts";
import type { RunOptions } from "./run.ts";
import { spreadOut } from "./spread.ts";
import { workOf } from "./work.ts";

export interface RunningWatch {
  readonly name: string;
  /** Settles when the watch has stopped, and never rejects. */
  readonly done: Promise<Ending>;
  /** Polls now, as when a webhook says that something may have changed. It still wakes only for news. A watch on a named trigger ignores other names. */
  trigger(name?: string): void;
  /** Answers an ask by its ping's id, which wakes `act` once. */
  answer(pingId: string, reply: AnswerDraft): Promise<Result<void, WatchError>>;
  /** Aborts a running `act`, saves, and lets the watch go. Nothing already told will repeat. */
  stop(): Promise<Ending>;
}

/**
 * Runs a watch in this process until it ends or is stopped. It resumes from what the store holds.
 *
 * @example const watch = orThrow(await startWatch(deploy, { store, signal }));
 */
export function startWatch<Deps>(
  runbook: Runbook<Checks, string, Deps>,
  options: RunOptions<NoInfer<Deps>>,
): Promise<Result<RunningWatch, WatchError>> {
  return toResult(async () => {
    const owner = new Owner();
    const run = await owner.start(runbook, options, {
      lanes: (run) =>
        spreadOut(
          run,
          workOf(run, () => run.books.book.nextPollAt ?? undefined),
        ),
      failed: (error, { options }) => options.onError?.(error),
    });
    return {
      name: runbook.name,
      done: owner.done,
      trigger(name) {
        const { every } = runbook;
        if (name !== undefined && every.kind === "trigger" && every.name !== name) return;
        run.poller.triggered = true;
        owner.pump();
      },
      answer: (pingId, reply) => answerPing(runbook, pingId, reply, options).finally(() => owner.changed()),
      stop: () => owner.stop(),
    };
  });
}
