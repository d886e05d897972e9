import { systemClock, WatchError } from "@watch/core";
import { hideCredentials, messageOf, SECOND, within } from "@watch/core/internal";
import { createPostgresBackend, type Job, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { PATIENCE } from "../store/database.ts";
import type { PostgresStore } from "../store/postgres-store.ts";
import { isServerUrl } from "../store/server-url.ts";
import type { Due } from "../store/timetable.ts";

const CONNECT_TIMEOUT = 10 * SECOND;
/** How BullMQ says that a job stalled or vanished, which costs nothing: the store says who owns a watch. */
const LOST_JOB =
  /could not renew lock|missing lock|missing key for job|lock mismatch|not in the active state/i;

export interface QueueOptions {
  name: string;
  store: PostgresStore;
  redis: string | undefined;
  concurrency: number;
  run(job: unknown): Promise<void>;
  failed(error: WatchError): void;
}

export interface Jobs {
  add(due: readonly Due[]): Promise<void>;
  /** Takes no more jobs, and waits for those that are running. */
  close(): Promise<void>;
}

/** BullMQ, on Redis if there is a URL for it and otherwise beside the store in Postgres. */
export async function openQueue({
  name,
  store,
  redis,
  concurrency,
  run,
  failed,
}: QueueOptions): Promise<Jobs> {
  const { url, schema, explain } = store["~fleet"];
  if (redis !== undefined && !isServerUrl(redis, /^rediss?:\/\//)) {
    throw new WatchError(
      "bad-worker",
      "The Redis URL is not one. Write it like redis://:PASSWORD@HOST:PORT, with any special character escaped.",
    );
  }
  // A job that stalls is only run again, and the store's epoch makes that safe however often it happens.
  const settings = {
    concurrency,
    lockDuration: 10 * SECOND,
    stalledInterval: 5 * SECOND,
    maxStalledCount: 1000,
    runRetryDelay: SECOND,
    autorun: false,
  };
  const processor = (job: Pick<Job<unknown>, "data">) => run(job.data);
  const inWords = (thrown: unknown) =>
    redis === undefined
      ? explain(thrown)
      : new WatchError(
          "queue-failed",
          `Cannot use Redis (${hideCredentials(messageOf(thrown))}). Check that it is running, and its URL.`,
        );

  const client = redis === undefined ? undefined : new Redis(redis, { maxRetriesPerRequest: null });
  const connection = { connectionString: url, schema: `${schema}_queue`, migrate: true, max: 5, ...PATIENCE };
  const queue = client
    ? new Queue(name, { connection: client, prefix: schema })
    : new Queue(name, { connection }, createPostgresBackend);
  const worker = client
    ? new Worker(name, processor, { ...settings, connection: client, prefix: schema })
    : new Worker(name, processor, { ...settings, connection }, createPostgresBackend);
  const report = (thrown: unknown) => LOST_JOB.test(messageOf(thrown)) || failed(inWords(thrown));
  queue.on("error", report);
  worker.on("error", report);
  client?.on("error", report);

  const close = async (force: boolean) => {
    await Promise.allSettled([worker.close(force), queue.close()]);
    client?.disconnect();
  };
  try {
    await within({ what: "Connecting", timeout: CONNECT_TIMEOUT, clock: systemClock }, () =>
      Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]),
    );
  } catch (thrown) {
    void close(true);
    client?.disconnect();
    throw inWords(new Error(messageOf(thrown)));
  }
  void worker.run().catch(report);

  return {
    async add(due) {
      // The epoch in the id lets a dead owner's watch be queued at once, without waiting for its job to stall.
      const jobs = due.map((data) => ({
        name: "shift",
        data,
        opts: { jobId: `${data.name}@${data.epoch}`, removeOnComplete: true, removeOnFail: true },
      }));
      await queue.addBulk(jobs).catch((thrown) => Promise.reject(inWords(thrown)));
    },
    close: () => close(false),
  };
}
