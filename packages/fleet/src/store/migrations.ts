/**
 * Each is run once, in order, and is never edited after a release. Every change to a watch is one
 * statement, so that no client holds a lock between two round trips, where it could be paused.
 */
export const MIGRATIONS: readonly ((schema: string) => string)[] = [
  (schema) => `
    -- A process that owns watches. It renews one lease, however many they are.
    CREATE TABLE ${schema}.owners (
      id text PRIMARY KEY,
      description text NOT NULL,
      alive_until timestamptz NOT NULL,
      signs jsonb NOT NULL DEFAULT '{}'
    );

    CREATE TABLE ${schema}.watches (
      name text COLLATE "C" PRIMARY KEY,
      epoch bigint NOT NULL DEFAULT 0,
      owner text,
      -- Counts the commits of processes that were not its owner.
      visits bigint NOT NULL DEFAULT 0,
      due_at timestamptz,
      queued_at timestamptz
    );
    CREATE INDEX ON ${schema}.watches (due_at);
    CREATE INDEX ON ${schema}.watches (owner) WHERE owner IS NOT NULL;

    -- Bytes, because text cannot hold a NUL.
    CREATE TABLE ${schema}.documents (
      watch text COLLATE "C" NOT NULL,
      name text COLLATE "C" NOT NULL,
      body bytea NOT NULL,
      version bytea GENERATED ALWAYS AS (sha256(body)) STORED,
      PRIMARY KEY (watch, name)
    );

    CREATE TABLE ${schema}.logs (
      watch text COLLATE "C" NOT NULL,
      log text COLLATE "C" NOT NULL,
      id bigint GENERATED ALWAYS AS IDENTITY,
      line bytea NOT NULL,
      PRIMARY KEY (watch, log, id)
    );

    CREATE FUNCTION ${schema}.commit(of_watch text, fence bigint, names text[], bodies bytea[], versions text[], wakes boolean)
    RETURNS text LANGUAGE plpgsql AS $commit$
    DECLARE current bigint;
    BEGIN
      INSERT INTO ${schema}.watches (name) VALUES (of_watch) ON CONFLICT DO NOTHING;
      SELECT epoch INTO current FROM ${schema}.watches WHERE name = of_watch FOR UPDATE;
      IF fence <> current THEN RETURN 'fenced'; END IF;
      IF EXISTS (
        SELECT FROM unnest(names, versions) AS given (name, version)
        LEFT JOIN ${schema}.documents stored ON stored.watch = of_watch AND stored.name = given.name
        WHERE encode(stored.version, 'hex') IS DISTINCT FROM given.version
      ) THEN RETURN 'conflict'; END IF;

      INSERT INTO ${schema}.documents (watch, name, body) SELECT of_watch, * FROM unnest(names, bodies)
      ON CONFLICT (watch, name) DO UPDATE SET body = excluded.body;
      IF fence IS NULL THEN
        UPDATE ${schema}.watches SET visits = visits + 1, due_at = CASE WHEN wakes THEN now() ELSE due_at END WHERE name = of_watch;
      END IF;
      RETURN 'committed';
    END $commit$;

    CREATE FUNCTION ${schema}.claim(of_watch text, claimant text, OUT new_epoch bigint, OUT seen bigint, OUT held_by text, OUT sign jsonb)
    LANGUAGE plpgsql AS $claim$
    DECLARE last_owner text;
    BEGIN
      INSERT INTO ${schema}.watches (name) VALUES (of_watch) ON CONFLICT DO NOTHING;
      SELECT owner INTO last_owner FROM ${schema}.watches WHERE name = of_watch FOR UPDATE;
      SELECT CASE WHEN alive_until > clock_timestamp() AND id <> claimant THEN description END, signs -> of_watch
      INTO held_by, sign FROM ${schema}.owners WHERE id = last_owner;
      IF held_by IS NOT NULL THEN RETURN; END IF;
      -- It stays due until its owner says otherwise, so that one who dies is followed.
      UPDATE ${schema}.watches SET epoch = epoch + 1, owner = claimant, due_at = least(due_at, now()), queued_at = now()
      WHERE name = of_watch
      RETURNING epoch, visits INTO new_epoch, seen;
    END $claim$;
  `,
];
