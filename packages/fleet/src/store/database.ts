import { orThrow, WatchError } from "@watch/core";
import { codeOf, hideCredentials, isWatchError, messageOf, SECOND, validate } from "@watch/core/internal";
import pg from "pg";
import * as z from "zod/mini";
import { MIGRATIONS } from "./migrations.ts";
import { isServerUrl } from "./server-url.ts";

/** Without these, `pg` waits for ever on a server that has gone silent. */
export const PATIENCE = { connectionTimeoutMillis: 5 * SECOND, query_timeout: 30 * SECOND, keepAlive: true };
const UNDEFINED_TABLE = "42P01";

/** `pg` gives a bigint as text. */
export const bigint = z.pipe(z.string(), z.transform(Number));
export const bytes = z.instanceof(Buffer);

/** A pool of connections to one schema, which it migrates before its first query. */
export class Database {
  /** The schema's name, quoted. It is the only thing ever written into a query; all else is a parameter. */
  readonly schema: string;
  readonly #pool: pg.Pool;
  readonly #secrets: string[];
  readonly #address: string;
  #migrated: Promise<void> | undefined;

  constructor(url: string, schema: string, connections: number) {
    if (!isServerUrl(url, /^postgres(ql)?:\/\//)) {
      throw new WatchError(
        "bad-store",
        "The database's URL is not one. Write it like postgres://USER:PASSWORD@HOST/DATABASE, with any special character escaped.",
      );
    }
    const { host, pathname, password, searchParams } = new URL(url);
    this.#address = host + pathname;
    this.#secrets = [password, searchParams.get("password") ?? ""].filter((secret) => secret.length >= 4);
    this.schema = pg.escapeIdentifier(schema);
    this.#pool = new pg.Pool({
      connectionString: url,
      max: connections,
      ...PATIENCE,
      allowExitOnIdle: true,
    });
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
      const { rows } = await this.#pool.query(text, values);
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
  explain(thrown: unknown): WatchError {
    if (isWatchError(thrown)) return thrown;
    const cause = this.#secrets.reduce(
      (text, secret) => text.replaceAll(secret, "***"),
      messageOf(thrown) || (codeOf(thrown) ?? ""),
    );
    return new WatchError(
      "store-failed",
      `Cannot use the database at ${this.#address} (${hideCredentials(cause)}). Check that it is running, and its URL.`,
    );
  }

  async #migrate(): Promise<void> {
    const { schema } = this;
    const applied = await this.#pool.query(`SELECT max(version) AS version FROM ${schema}.migrations`).then(
      ({ rows }) => z.object({ version: z.nullable(z.int()) }).parse(rows[0]).version ?? 0,
      (thrown) => (codeOf(thrown) === UNDEFINED_TABLE ? 0 : Promise.reject(thrown)),
    );
    if (applied > MIGRATIONS.length) {
      throw new WatchError(
        "newer-format",
        `The database is in format ${applied}, which is newer than this version reads (${MIGRATIONS.length}). Upgrade watch.`,
      );
    }
    if (applied === MIGRATIONS.length) return;

    // One round trip is one transaction, and the lock lets any number of processes start at once.
    const steps = MIGRATIONS.map(
      (migration, index) => `
        IF NOT EXISTS (SELECT FROM ${schema}.migrations WHERE version = ${index + 1}) THEN
          ${migration(schema)}
          INSERT INTO ${schema}.migrations VALUES (${index + 1});
        END IF;`,
    );
    await this.#pool.query(`
      SELECT pg_advisory_xact_lock(hashtext('watch migrations'));
      CREATE SCHEMA IF NOT EXISTS ${schema};
      CREATE TABLE IF NOT EXISTS ${schema}.migrations (version integer PRIMARY KEY);
      DO $migrate$ BEGIN ${steps.join("\n")} END $migrate$;`);
  }
}
