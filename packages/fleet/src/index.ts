export { type PostgresOptions, type PostgresStore, postgresStore } from "./store/postgres-store.ts";
export { type RunningWorker, startWorker, type WorkerOptions } from "./worker/start-worker.ts";
