import { setTimeout as sleep } from "node:timers/promises";
import { orThrow, WatchError } from "@watch/core";
import { codeOf, hideCredentials, isWatchError, messageOf, validate } from "@watch/core/internal";
import pg from "pg";
import * as z from "zod/mini";
import type { Connection } from "./connection.ts";
import { MIGRATIONS } from "./migrations.ts";
import { isPoolBusy, remedyFor } from "./remedies.ts";

export const UNDEFINED_TABLE = "42P01";
/** A serialization failure and a deadlock. Each undoes the whole statement, so it is safe to send again. */
const ROLLED_BACK = ["40001", "40P01"];
const MAX_ATTEMPTS = 12;

/** `pg` gives a bigint as text. */
export const bigint = z.pipe(z.string(), z.transform(Number));
export const bytes = z.instanceof(Buffer);

/** A pool of connections to one schema, which it migrates before its first query. */
export class Database {
  /** The schema's name, quoted. That name is the only thing ever written into a query; all else is a parameter. */
  readonly schema: string;
  readonly name: string;
  readonly #pool: pg.Pool;
  readonly #secrets: string[];
  readonly #address: string;
  #migrated: Promise<void> | undefined;

  constructor(
    readonly connection: Connection,
    schema: string,
    connections: number,
  ) {
    const { host, pathname, password, searchParams } = new URL(connection.connectionString);
    this.name = schema;
    this.#address = (searchParams.get("host") ?? host) + pathname;
    this.#secrets = [password, searchParams.get("password") ?? ""].filter((secret) => secret.length >= 4);
    this.schema = pg.escapeIdentifier(schema);
    this.#pool = new pg.Pool({ ...connection, max: connections, allowExitOnIdle: true });
    // An idle connection that breaks is replaced, and the next query says whether the database is gone.
    this.#pool.on("error", () => undefined);
  }

  async query<Schema extends z.core.$ZodType>(
    row: Schema,
    text: string,
    values: unknown[] = [],
  ): Promise<z.output<Schema>[]> {
    try {
      await this.ready();
      const { rows } = await this.#send(text, values);
      return orThrow(validate(z.array(row), rows, "store-failed", "The database's reply"));
    } catch (thrown) {
      throw this.explain(thrown);
    }
  }

  async run(text: string, values: unknown[] = []): Promise<void> {
    await this.query(z.unknown(), text, values);
  }

  ready(): Promise<void> {
    this.#migrated ??= this.#migrate().catch((thrown) => {
      this.#migrated = undefined;
      throw this.explain(thrown);
    });
    return this.#migrated;
  }

  async close(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }

  /** Says what a driver's error means, with no password in it. */
  explain(thrown: unknown, remedy = remedyFor(thrown)): WatchError {
    if (isWatchError(thrown)) return thrown;
    if (isPoolBusy(thrown)) {
      return new WatchError(
        "store-failed",
        `A query was not sent, because all of this process's connections to ${this.#address} stayed in use. Raise the store's "connections", or run fewer watches in this process.`,
      );
    }
    const cause = this.#secrets.reduce(
      (text, secret) => text.replaceAll(secret, "***"),
      messageOf(thrown) || (codeOf(thrown) ?? ""),
    );
    return new WatchError(
      "store-failed",
      `Cannot use the database at ${this.#address} (${hideCredentials(cause)}). ${remedy}`,
    );
  }

  /** The last migration that a table records, or 0 if there is no such table. */
  versionIn(table: string): Promise<number> {
    return this.#send(`SELECT max(version) AS version FROM ${table}`).then(
      ({ rows }) => z.object({ version: z.nullable(z.int()) }).parse(rows[0]).version ?? 0,
      (thrown) => (codeOf(thrown) === UNDEFINED_TABLE ? 0 : Promise.reject(thrown)),
    );
  }

  async #send(text: string, values: unknown[] = []): Promise<{ rows: unknown[] }> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#pool.query(text, values);
      } catch (thrown) {
        if (attempt === MAX_ATTEMPTS || !ROLLED_BACK.includes(codeOf(thrown) ?? "")) throw thrown;
        await sleep(Math.random() * 2 ** attempt);
      }
    }
  }

  async #migrate(): Promise<void> {
    const { schema } = this;
    const applied = await this.versionIn(`${schema}.migrations`);
    if (applied > MIGRATIONS.length) {
      throw new WatchError(
        "newer-format",
        `The database is in format ${applied}, which is newer than this version reads (${MIGRATIONS.length}). Upgrade watch.`,
      );
    }
    if (applied === MIGRATIONS.length) return;

    // One round trip is one transaction, and the lock lets any number of processes start at once.
    // At a stricter isolation, one that waited for the lock would not see what the first had made.
    // `CREATE SCHEMA IF NOT EXISTS` would need the right to create one even where it exists.
    const steps = MIGRATIONS.map(
      (migration, index) => `
        IF NOT EXISTS (SELECT FROM ${schema}.migrations WHERE version = ${index + 1}) THEN
          ${migration(schema)}
          INSERT INTO ${schema}.migrations VALUES (${index + 1});
        END IF;`,
    );
    await this.#send(`
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
      SELECT pg_advisory_xact_lock(hashtext('watch migrations'));
      DO $schema$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ${pg.escapeLiteral(this.name)}) THEN
          CREATE SCHEMA ${schema};
        END IF;
      END $schema$;
      CREATE TABLE IF NOT EXISTS ${schema}.migrations (version integer PRIMARY KEY);
      DO $migrate$ BEGIN ${steps.join("\n")} END $migrate$;`);
  }
}
