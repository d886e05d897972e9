// A BullMQ worker whose jobs do nothing, fed in batches as a sweep feeds the fleet's.
import { setTimeout as sleep } from "node:timers/promises";
import { createPostgresBackend, Queue, Worker } from "bullmq";

const connection = { connectionString: process.env.DATABASE_URL, schema: "bare", migrate: true, max: 5 };
const queue = new Queue("bare", { connection }, createPostgresBackend);
let done = 0;
await queue.waitUntilReady();
new Worker("bare", async () => void done++, { connection, concurrency: 2000 }, createPostgresBackend);
process.on("message", () => process.send(done));
process.send("ready");

const job = { name: "nothing", data: {}, opts: { removeOnComplete: true } };
for (;;) await Promise.all([queue.addBulk(Array(Number(process.env.BATCH)).fill(job)), sleep(500)]);
