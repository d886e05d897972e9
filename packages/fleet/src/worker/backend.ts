import type { WatchError } from "@watch/core";
import type { Job, Queue, Worker, WorkerOptions } from "bullmq";

export interface QueueAndWorker {
  queue: Pick<Queue, "addBulk" | "close" | "getWaitingCount" | "waitUntilReady"> & Failing;
  worker: Pick<Worker, "close" | "pause" | "run" | "waitUntilReady"> & Failing;
}

interface Failing {
  on(event: "error", listener: (thrown: Error) => void): unknown;
}

/** Where BullMQ keeps a queue. */
export interface Backend {
  open(
    name: string,
    processor: (job: Pick<Job<unknown>, "data">) => Promise<void>,
    settings: Omit<WorkerOptions, "connection">,
  ): Promise<QueueAndWorker>;
  /** Whether the server is out of reach, so that a command would wait for it. */
  isDisconnected?(): boolean;
  /** Ends any connection that BullMQ was lent. */
  disconnect?(): void;
  explain(thrown: unknown): WatchError;
}
