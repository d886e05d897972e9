import { createHash } from "node:crypto";
import { type Duration, orThrow, WatchError } from "@watch/core";
import { positiveDurationSchema, SECOND, toResult, validate } from "@watch/core/internal";
import type { Store } from "@watch/runtime";
import { BOOKKEEPING, checkName } from "@watch/runtime/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { connectionTo } from "./connection.ts";
import { bytes, Database } from "./database.ts";
import { Lease, signSchema } from "./lease.ts";

const MAX_LINES = 20_000;
/** On average, a log is cut back once in this many lines. */
const TRIM_EVERY = 500;
const PAGE = 1000;

/** Registered, so that a store made by the CommonJS build serves a worker from the ES build. */
export const DATABASE = Symbol.for("watch.fleet.database");

export interface PostgresOptions {
  /** Such as `postgres://USER:PASSWORD@HOST/DATABASE`. Take it from the environment. */
  url: string | undefined;
  /** Default: `"watch"`. */
  schema?: string;
  /** How long a silent owner keeps its watches. Default: `"10s"`. */
  lease?: Duration;
  /** For queries. The lease takes one more. Default: 10. */
  connections?: number;
}

export interface PostgresStore extends Store {
  /** Connects and migrates. Any other method does so too, so call it only to fail early. */
  connect(): Promise<Result<void, WatchError>>;
  close(): Promise<void>;
  /** @internal A worker keeps its schedule and its queue in the store's database. */
  readonly [DATABASE]: Database;
}

const optionsSchema = z.strictObject({
  url: z.string("is missing. Set the environment variable that should hold it"),
  schema: z._default(
    z
      .string()
      .check(z.regex(/^[a-z_][a-z0-9_]{0,49}$/, "must be lower-case letters, digits and underscores")),
    "watch",
  ),
  lease: z._default(positiveDurationSchema, 10 * SECOND),
  connections: z._default(z.int().check(z.gte(1)), 10),
});

/**
 * Keeps watches in Postgres, with every commit fenced by its owner's epoch. Wrong options throw.
 *
 * @example export const cron = () => tick(deploy, { store: postgresStore({ url: process.env.DATABASE_URL }) });
 */
export function postgresStore(options: PostgresOptions): PostgresStore {
  const {
    url,
    schema: name,
    lease: length,
    connections,
  } = orThrow(validate(optionsSchema, options, "bad-store", "postgresStore"));
  const connection = connectionTo(url);
  const db = new Database(connection, name, connections);
  // A connection of its own, so that a renewal never waits behind a burst of commits.
  const renewals = new Database(connection, name, 1);
  const lease = new Lease(db, renewals, length);
  const { schema } = db;
  const checked = (watch: string) => orThrow(checkName(watch));

  return {
    claim: async (watch, claimant) => lease.claim(checked(watch), claimant),

    async load(watch, document) {
      const query = `SELECT body, version FROM ${schema}.documents WHERE watch = $1 AND name = $2`;
      const [row] = await db.query(z.object({ body: bytes, version: bytes }), query, [
        checked(watch),
        document,
      ]);
      return row && { text: row.body.toString(), version: row.version.toString("hex") };
    },

    async commit(watch, writes, epoch) {
      const names = writes.map(({ document }) => document);
      const bodies = writes.map(({ text }) => Buffer.from(text));
      const [row] = await db.query(
        z.object({ outcome: z.enum(["committed", "conflict", "fenced"]) }),
        `SELECT ${schema}.commit($1, $2, $3, $4, $5, $6) AS outcome`,
        [
          checked(watch),
          epoch,
          names,
          bodies,
          writes.map(({ version }) => version),
          names.includes(BOOKKEEPING),
        ],
      );
      if (!row) throw new WatchError("store-failed", "The database did not say how a commit ended.");
      if (row.outcome !== "committed") return { outcome: row.outcome };
      if (epoch === undefined) lease.writtenWithoutLease(watch);
      return {
        outcome: "committed",
        versions: bodies.map((body) => createHash("sha256").update(body).digest("hex")),
      };
    },

    async append(watch, log, lines) {
      if (lines.length === 0) return;
      await db.run(
        `INSERT INTO ${schema}.logs (watch, log, line) SELECT $1, $2, line FROM unnest($3::bytea[]) WITH ORDINALITY AS given (line, place) ORDER BY place`,
        [watch, log, lines.map((line) => Buffer.from(line))],
      );
      if (Math.random() * TRIM_EVERY >= lines.length) return;
      const trim = `DELETE FROM ${schema}.logs WHERE (watch, log, id) IN (
        SELECT watch, log, id FROM ${schema}.logs WHERE watch = $1 AND log = $2 AND id <= (
          SELECT id FROM ${schema}.logs WHERE watch = $1 AND log = $2 ORDER BY id DESC OFFSET $3 LIMIT 1) FOR UPDATE SKIP LOCKED)`;
      // The lines are in, so a failure here must not have them written again.
      await db.run(trim, [watch, log, MAX_LINES]).catch(() => undefined);
    },

    async *read(watch, log) {
      for (let after: string | undefined = "0"; after !== undefined; ) {
        const page: { id: string; line: Buffer }[] = await db.query(
          z.object({ id: z.string(), line: bytes }),
          `SELECT id, line FROM ${schema}.logs WHERE watch = $1 AND log = $2 AND id > $3 ORDER BY id LIMIT ${PAGE}`,
          [watch, log, after],
        );
        yield* page.map(({ line }) => line.toString());
        after = page[PAGE - 1]?.id;
      }
    },

    async list(watch) {
      const query =
        watch === undefined
          ? `SELECT DISTINCT watch AS name FROM ${schema}.documents ORDER BY 1`
          : `SELECT name FROM ${schema}.documents WHERE watch = $1 ORDER BY 1`;
      const rows = await db.query(
        z.object({ name: z.string() }),
        query,
        watch === undefined ? [] : [checked(watch)],
      );
      return rows.map((row) => row.name);
    },

    async signOfLife(watch) {
      const query = `SELECT signs -> name AS sign FROM ${schema}.watches JOIN ${schema}.owners ON id = owner WHERE name = $1`;
      return (
        lease.signOfLife(watch) ??
        (await db.query(z.object({ sign: z.nullable(signSchema) }), query, [checked(watch)]))[0]?.sign ??
        undefined
      );
    },

    async isOwned(watch) {
      const query = `SELECT name FROM ${schema}.watches JOIN ${schema}.owners ON id = owner WHERE name = $1 AND alive_until > clock_timestamp()`;
      return (await db.query(z.object({ name: z.string() }), query, [checked(watch)])).length > 0;
    },

    connect: () => toResult(() => db.ready()),

    async close() {
      await lease.end();
      await Promise.all([db.close(), renewals.close()]);
    },

    [DATABASE]: db,
  };
}
