import { codeOf, messageOf } from "@watch/core/internal";
import { createPostgresBackend, LATEST_SCHEMA_VERSION, Queue, Worker } from "bullmq";
import pg from "pg";
import { type Database, UNDEFINED_TABLE } from "../store/database.ts";
import type { Backend } from "./backend.ts";

const READ_COMMITTED = String.raw`-c default_transaction_isolation=read\ committed`;
const POOLER =
  "The queue needs its own tables and a direct connection. Behind a pooler such as PgBouncer, keep it in Redis.";

export function onPostgres(db: Database, schema: string): Backend {
  // BullMQ finds its tables through `options`, which any in the URL would replace.
  const url = new URL(db.connection.connectionString);
  const options = `${url.searchParams.get("options") ?? ""} ${READ_COMMITTED}`.trim();
  url.searchParams.delete("options");

  return {
    async open(name, processor, settings) {
      // BullMQ needs CREATE on the database to migrate, even with nothing left to do.
      const migrate =
        (await db.versionIn(`${pg.escapeIdentifier(schema)}.migration`)) < LATEST_SCHEMA_VERSION;
      const connection = { ...db.connection, connectionString: url.href, options, schema, migrate, max: 5 };
      return {
        queue: new Queue(name, { connection }, createPostgresBackend),
        worker: new Worker(name, processor, { ...settings, connection }, createPostgresBackend),
      };
    },
    explain(thrown) {
      // A pooler either refuses `options`, or drops them, and then no table is found.
      const pooled =
        codeOf(thrown) === UNDEFINED_TABLE || /unsupported startup param/i.test(messageOf(thrown));
      return db.explain(thrown, pooled ? POOLER : undefined);
    },
  };
}
