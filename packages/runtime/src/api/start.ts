import type { WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { AnswerDraft } from "@watch/ping";
import type { Result } from "neverthrow";
import { type Ending, type Mode, Owner } from "../engine/owner.ts";
import { Delayed, type Task } from "../engine/scheduler.ts";
import type { OpenWatch } from "../engine/watch.ts";
import type { Checks } from "../model/board.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { answerPing } from "./pings.ts";

export interface StartOptions<Deps = unknown> extends RunOptions<Deps> {
  /** Stops it with `rearmed: true` once the watch is armed again and no handler is running, so that you can start the new runbook. */
  untilRearmed?: boolean | undefined;
}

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
  options: StartOptions<NoInfer<Deps>>,
): Promise<Result<RunningWatch, WatchError>> {
  return startAs(runbook, options, { untilRearmed: options.untilRearmed });
}

/** Starts a long-lived owner. */
export function startAs<Deps>(
  runbook: Runbook<Checks, string, Deps>,
  options: RunOptions<NoInfer<Deps>>,
  mode: Pick<Mode, "untilRearmed" | "yields">,
): Promise<Result<RunningWatch, WatchError>> {
  return toResult(async () => {
    const owner = new Owner();
    const { poller } = await owner.start(runbook, options, {
      longLived: true,
      // A module that is saved with no change is not run again.
      loadedAt: Math.max(runbook.definedAt, runbook.savedAt ?? 0),
      ...mode,
      prepare: (watch, tasks) => spreadOut(watch, runbook, tasks),
    });
    return {
      name: runbook.name,
      done: owner.done,
      trigger(name) {
        const { every } = runbook;
        if (name !== undefined && every.kind === "trigger" && every.name !== name) return;
        poller.triggered = true;
        owner.pump();
      },
      answer: (pingId, reply) => answerPing(runbook, pingId, reply, options).finally(() => owner.changed()),
      stop: () => owner.stop(),
    };
  });
}

/** The mean pause between one watch's first poll and the next one's. */
const STAGGER = 10;

/** Its multiples fall evenly round a circle, however many there turn out to be. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Polls that fall in one slot run together. Waking the process and warming its caches is most of a lone poll's cost. */
const SLOT = 100;

const places = new WeakMap<Store, Map<string, number>>();

/** The order in which a watch was first started on its store, in this process. */
function placeOf(store: Store, watch: string): number {
  const known = places.get(store) ?? new Map<string, number>();
  const place = known.get(watch) ?? known.size;
  places.set(store, known.set(watch, place));
  return place;
}

function firstBeat(place: number, interval: number, now: number): number {
  const slot = Math.min(SLOT, Math.ceil(interval / 10));
  return Math.ceil((now + ((place * GOLDEN) % 1) * interval) / slot) * slot;
}

/**
 * Has a watch poll soon after it starts, so that what changed while nobody watched need not wait,
 * and then on a beat of its own, so that many watches do not all fire together.
 */
function spreadOut(
  { writer, poller }: Pick<OpenWatch, "writer" | "poller">,
  { every, startAfter }: Pick<Runbook, "every" | "startAfter">,
  tasks: readonly Task[],
): Task[] {
  const { clock } = writer;
  poller.triggered = Object.keys(writer.book.profile.checks).length > 0;
  const place = placeOf(writer.store, writer.watch);
  if (place === 0 && startAfter === 0) return [...tasks];

  const now = clock.now();
  const turn = (place * STAGGER) % (writer.book.profile.interval ?? Number.POSITIVE_INFINITY);
  // The start of its slot, so that no first poll comes later for sharing one.
  const startAt = Math.max(now + startAfter, Math.floor((now + startAfter + turn) / SLOT) * SLOT);
  const delay = startAt - now;
  if (every.kind === "interval") {
    const nextPollAt = startAfter > 0 ? startAt : firstBeat(place, every.ms, now);
    void writer.update((book) => ({
      book: book.nextPollAt === null ? book : { ...book, nextPollAt },
      lazy: true,
    }));
  }
  const start = { startAt, delay };
  return tasks.map((task) => new Delayed(task, start));
}
