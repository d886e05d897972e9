import { systemClock, type WatchError } from "@watch/core";
import { codeOf, messageOf, SECOND, within } from "@watch/core/internal";
import type { Database } from "../store/database.ts";
import type { Due } from "../store/schedule.ts";
import type { QueueAndWorker } from "./backend.ts";
import { onPostgres } from "./on-postgres.ts";
import { onRedis } from "./on-redis.ts";

/** The first start also makes the queue's tables. */
const OPEN_TIMEOUT = 30 * SECOND;
const CLOSE_TIMEOUT = 15 * SECOND;
/** How BullMQ says that a job stalled or vanished, which costs nothing: the store says who owns a watch. */
const LOST_JOB =
  /could not renew lock|missing lock|missing key for job|lock mismatch|not in the active state/i;

export interface QueueOptions {
  name: string;
  db: Database;
  redis: string | undefined;
  concurrency: number;
  run(job: unknown): Promise<void>;
  failed(error: WatchError): void;
}

export interface Jobs {
  add(due: readonly Due[]): Promise<void>;
  /** Takes no more jobs. Once `work` has ended it closes, whether or not the server answers. */
  closeAfter(work: Promise<unknown>): Promise<void>;
}

/** BullMQ, on Redis if there is a URL for it and otherwise beside the store in Postgres. */
export async function openQueue({ name, db, redis, concurrency, run, failed }: QueueOptions): Promise<Jobs> {
  const backend = redis === undefined ? onPostgres(db, `${db.name}_queue`) : onRedis(redis, db.name);
  // A job that stalls is only run again, and the store's epoch makes that safe however often it happens.
  const settings = {
    concurrency,
    lockDuration: 10 * SECOND,
    stalledInterval: 5 * SECOND,
    maxStalledCount: 1000,
    runRetryDelay: SECOND,
    autorun: false,
  };
  const report = (thrown: unknown) => LOST_JOB.test(messageOf(thrown)) || failed(backend.explain(thrown));
  const inTime = <Value>(what: string, timeout: number, work: () => Promise<Value>) =>
    within({ what, timeout, clock: systemClock }, work).catch((thrown) => {
      throw backend.explain(codeOf(thrown) === "timeout" ? new Error(messageOf(thrown)) : thrown);
    });
  const close = async ({ queue, worker }: QueueAndWorker) => {
    const closing = Promise.allSettled([worker.close(true), queue.close()]);
    await inTime("Closing the queue", CLOSE_TIMEOUT, () => closing).catch(failed);
    backend.disconnect?.();
  };

  const opening = backend.open(name, (job) => run(job.data), settings);
  const { queue, worker } = await inTime("Connecting", OPEN_TIMEOUT, async () => {
    const opened = await opening;
    opened.queue.on("error", report);
    opened.worker.on("error", report);
    await Promise.all([opened.queue.waitUntilReady(), opened.worker.waitUntilReady()]);
    // Being ready does not show that the queue can be read.
    await opened.queue.getWaitingCount();
    return opened;
  }).catch((thrown) => {
    void opening.then(close, () => undefined);
    backend.disconnect?.();
    throw thrown;
  });
  void worker.run().catch(report);

  return {
    async add(due) {
      // The epoch in the id lets a dead owner's watch be queued at once, without waiting for its job to stall.
      const jobs = due.map((data) => ({
        name: "shift",
        data,
        opts: { jobId: `${data.name}@${data.epoch}`, removeOnComplete: true, removeOnFail: true },
      }));
      await queue.addBulk(jobs).catch((thrown) => Promise.reject(backend.explain(thrown)));
    },
    async closeAfter(work) {
      // A gentle `close` waits for ever on a server that is down, and cannot then be made a forced one.
      const idle = worker.pause(backend.isDisconnected?.()).catch(report);
      await work;
      await inTime("Ending the last jobs", CLOSE_TIMEOUT, () => idle).catch(failed);
      await close({ queue, worker });
    },
  };
}
