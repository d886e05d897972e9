import { type Duration, orThrow, parseDuration, systemClock, WatchError } from "@watch/core";
import { formatTime, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { slack } from "../decide/poll.ts";
import { type Mode, Owner } from "../engine/owner.ts";
import { nextDueAt, replyTasks } from "../engine/tasks.ts";
import type { Checks } from "../model/board.ts";
import type { JournalLine, Wake } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";

export interface TickOptions<Deps = unknown> extends RunOptions<Deps> {
  /** When to give up on what is still running. Leave the caller's own limit a second or two for saving. */
  deadline?: Duration;
  /** Polls even if no poll is due. */
  trigger?: boolean;
}

export interface Ticked {
  wakes: Wake[];
  /** When to call again, or `null` if the watch has ended. */
  nextAt: string | null;
}

/**
 * Does whatever is due, stores everything, and says when to call again. It is for cron or a
 * serverless function, and decides just as a long-lived process would.
 *
 * @example export const cron = () => tick(deploy, { store: kvStore({ get, compareAndSet }), deadline: "25s" });
 */
export function tick<Deps>(
  runbook: Runbook<Checks, string, Deps>,
  options: TickOptions<NoInfer<Deps>>,
): Promise<Result<Ticked, WatchError>> {
  return toResult(async () => {
    const { clock = systemClock, deadline, trigger = false } = options;
    const startedAt = clock.now();
    const limit = deadline === undefined ? undefined : orThrow(parseDuration(deadline));
    const owner = new Owner();
    const overdue = new AbortController();
    const wakes: Wake[] = [];

    const onEvent = (line: JournalLine) => {
      if (line.wake) wakes.push(line);
      return options.onEvent?.(line);
    };
    const mode: Mode = {
      startWithin: limit,
      followsCadence: () => false,
      sending: overdue.signal,
      prepare(watch, tasks, onError) {
        const {
          writer: { book },
          poller,
        } = watch;
        poller.triggered =
          trigger || (book.nextPollAt !== null && book.nextPollAt - slack(book) <= startedAt);
        return [...tasks, ...replyTasks(watch, runbook.sinks, { ...options, onError }, owner.stopping)];
      },
      idle: () => void owner.stop(),
      failed: (error) => void owner.stop({ event: "failed", error }),
    };
    const { writer } = await owner.start(runbook, { ...options, onEvent }, mode);

    const giveUp = () => {
      overdue.abort();
      void owner.stop(undefined, new WatchError("deadline", `The tick's deadline of ${deadline} passed.`));
    };
    const cancel = limit === undefined ? undefined : clock.after(startedAt + limit - clock.now(), giveUp);
    const ending = await owner.done;
    cancel?.();
    if (ending.event === "failed") throw ending.error;
    const nextAt = nextDueAt(writer.book, runbook.sinks, clock.now());
    return { wakes, nextAt: nextAt === undefined ? null : formatTime(Math.max(nextAt, clock.now())) };
  });
}
