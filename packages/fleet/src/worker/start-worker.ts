import { setTimeout as sleep } from "node:timers/promises";
import { type Duration, orThrow, systemClock, type WatchError } from "@watch/core";
import {
  positiveDurationSchema,
  SECOND,
  tag,
  toResult,
  toWatchError,
  validate,
  within,
} from "@watch/core/internal";
import type { Runbook, RunOptions, Store, Template } from "@watch/runtime";
import { onceEvery, runbookFor, workFor } from "@watch/runtime/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { DATABASE, type PostgresStore } from "../store/postgres-store.ts";
import { type Due, type Schedule, scheduleIn } from "../store/schedule.ts";
import { type Jobs, openQueue } from "./queue.ts";

const SWEEP_EVERY = SECOND / 2;
/** A watch is queued this long before it is due, so that a worker has claimed it by then. */
const AHEAD = 1.5 * SECOND;
const REQUEUE_AFTER = 5 * SECOND;
const RETRY_AFTER = 5 * SECOND;
/** A worker keeps a watch whose next poll is due within this time, so that a fast watch needs no job for each poll. */
const LINGER = 15 * SECOND;
/**
 * The most jobs active at once. A job ends once its watch is claimed, if there is room for more: the lease
 * covers it from there, and BullMQ can deadlock on Postgres when it renews hundreds of locks.
 */
const ACTIVE_JOBS = 100;

export interface WorkerOptions extends Omit<RunOptions, "store" | "clock" | "onError"> {
  store: PostgresStore;
  /** It runs the armed watches that these define, and leaves any other. The list is read afresh at each sweep. */
  runbooks: readonly (Runbook | Template)[];
  /** A Redis URL, to keep the queue there and not in Postgres. */
  redis?: string | undefined;
  /** The most watches in hand at once. Default: 2,000. */
  concurrency?: number | undefined;
  /** About how long a fast watch stays with one worker before it is shared out again. Default: `"2m"`. */
  shift?: Duration | undefined;
  /** How long a stop lets a running pass finish before aborting it. Default: `"20s"`. */
  drain?: Duration | undefined;
  /** Trouble with the database or the queue is told once in ten seconds, however many watches meet it. */
  onError?(error: WatchError, watch?: string): void;
}

export interface RunningWorker {
  /** Settles once it has stopped. */
  readonly done: Promise<void>;
  /** Takes no more watches, lets running passes finish, and hands every watch back. */
  stop(): Promise<void>;
}

const settingsSchema = z.object({
  concurrency: z._default(z.int().check(z.gte(1)), 2000),
  shift: z._default(positiveDurationSchema, 120 * SECOND),
  drain: z._default(positiveDurationSchema, 20 * SECOND),
});
const jobSchema = z.object({ name: z.string(), epoch: z.number(), visits: z.number() });

/**
 * Shares the watches that are armed in a store with every other worker on it. A database that cannot
 * be reached is an error here; one that goes away later is waited for.
 *
 * @example const worker = orThrow(await startWorker({ store, runbooks: [deploy], signal }));
 */
export function startWorker(options: WorkerOptions): Promise<Result<RunningWorker, WatchError>> {
  return toResult(async () => {
    const { store, runbooks, redis, signal, onError } = options;
    const { concurrency, shift, drain } = orThrow(
      validate(settingsSchema, options, "bad-worker", "startWorker"),
    );
    orThrow(await store.connect());
    const db = store[DATABASE];
    const schedule = scheduleIn(db);
    const [draining, aborting] = [new AbortController(), new AbortController()];
    const running = new Map<string, Promise<void>>();
    /** The running watches whose jobs have ended. */
    const detached = new Set<string>();
    const active = Math.min(concurrency, ACTIVE_JOBS);
    const failed = errorReporter(onError);

    const work = async (job: Due, onClaim: () => void) => {
      let { epoch } = job;
      const claim: Store["claim"] = async (watch, claimant) => {
        const claimed = await store.claim(watch, claimant);
        if ("owner" in claimed) return claimed;
        epoch = claimed.epoch;
        onClaim();
        return claimed;
      };
      const ran = await toResult(async () => {
        const runbook = await runbookFor(job.name, runbooks, store);
        if (!runbook) return Date.now();
        // Randomised, so that watches taken at the same moment are not all handed back at the same moment.
        const timing = {
          linger: LINGER,
          length: shift * (0.5 + Math.random()),
          drain: draining.signal,
          store,
        };
        const onError = (error: WatchError) => failed(error, job.name);
        return workFor(
          runbook,
          { ...options, store: { ...store, claim }, signal: aborting.signal, onError },
          timing,
        );
      });
      const code = ran.isErr() ? ran.error.code : "";
      if (code === "owned" || code === "fenced") return;
      const over = code === "disarmed" || code === "ended";
      if (ran.isErr() && !over) failed(ran.error, job.name);
      const nextAt = ran.unwrapOr(over ? null : Date.now() + RETRY_AFTER);
      await schedule.setDue({ ...job, epoch }, nextAt === null ? null : nextAt - Date.now());
    };

    const run = async (data: unknown) => {
      const job = jobSchema.parse(data);
      if (draining.signal.aborted || running.has(job.name)) return;
      await new Promise<void>((endJob) => {
        const onClaim = () => {
          if (detached.size >= concurrency - active) return;
          detached.add(job.name);
          endJob();
        };
        const working = work(job, onClaim).catch((thrown) => failed(thrown, job.name));
        const forget = () => {
          running.delete(job.name);
          detached.delete(job.name);
          endJob();
        };
        running.set(job.name, working.then(forget));
      });
    };

    // Workers with the same runbooks share a queue, so a job seldom meets a worker that cannot run it.
    const names = runbooks.map(({ name }) => name).sort();
    const name = `watches-${tag(names.join())}`;
    const jobs = await openQueue({ name, db, redis, concurrency: active, run, failed });
    signal?.addEventListener("abort", () => draining.abort(), { once: true });
    if (signal?.aborted) draining.abort();

    const done = sweep(runbooks, schedule, jobs, concurrency, draining.signal, failed).then(async () => {
      const timer = setTimeout(() => aborting.abort(), drain);
      await jobs.closeAfter(Promise.all(running.values()));
      clearTimeout(timer);
    });
    const stop = () => {
      draining.abort();
      return done;
    };
    return { done, stop };
  });
}

/** Queues whatever is due and unowned. That is also how a lost job, or a dead worker's watch, comes back. */
async function sweep(
  runbooks: WorkerOptions["runbooks"],
  schedule: Schedule,
  jobs: Jobs,
  limit: number,
  signal: AbortSignal,
  failed: (thrown: unknown) => void,
): Promise<void> {
  while (!signal.aborted) {
    const named = (templates: boolean) =>
      runbooks.filter((runbook) => "instance" in runbook === templates).map(({ name }) => name);
    const queueDue = async () => {
      const due = await schedule.takeDue({
        names: named(false),
        templates: named(true),
        ahead: AHEAD,
        againAfter: REQUEUE_AFTER,
        limit,
      });
      if (due.length > 0) await jobs.add(due);
    };
    await within(
      { what: "Queueing due watches", timeout: 30 * SECOND, clock: systemClock, signal },
      queueDue,
    ).catch((thrown) => signal.aborted || failed(thrown));
    await sleep(SWEEP_EVERY, undefined, { signal }).catch(() => undefined);
  }
}

/** Passes errors on without ever throwing. An outage is reported once in ten seconds, not once for each watch. */
function errorReporter(onError: WorkerOptions["onError"]) {
  const isDue = onceEvery(10 * SECOND);
  return (thrown: unknown, watch?: string): void => {
    const error = toWatchError(thrown);
    if (["store-failed", "queue-failed", "fenced"].includes(error.code) && !isDue(error.code)) return;
    try {
      onError?.(error, watch);
    } catch {
      // There is nobody left to tell, and the other watches must go on.
    }
  };
}
