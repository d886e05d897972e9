import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createPostgresBackend, Queue, Worker } from "bullmq";
import * as z from "zod/mini";
import { settings } from "../in-child.ts";

/** Jobs that do nothing are added in batches, as often as a fleet's worker adds its own. */
const SWEEP_MS = 500;

const { url, jobsPerSecond } = settings({ url: z.string(), jobsPerSecond: z.number() });

const connection = { connectionString: url, schema: "bare", migrate: true, max: 5 };
const queue = new Queue("bare", { connection }, createPostgresBackend);
let jobs = 0;
await queue.waitUntilReady();
new Worker("bare", async () => void jobs++, { connection, concurrency: 100 }, createPostgresBackend);
createInterface(process.stdin)
  .on("line", (word) => console.log(word, jobs))
  .on("close", () => process.exit());
console.log("working now");

const batch = Array.from({ length: Math.ceil((jobsPerSecond * SWEEP_MS) / 1_000) }, () => ({
  name: "nothing",
  data: {},
  opts: { removeOnComplete: true },
}));
for (;;) await Promise.all([queue.addBulk(batch), sleep(SWEEP_MS)]);
