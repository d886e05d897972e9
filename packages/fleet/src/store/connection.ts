import { WatchError } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import pg from "pg";
import { isServerUrl } from "./server-url.ts";

/** A paused serverless database can take half a minute to resume, and an agent's hook is given a minute in all. */
const CONNECT_TIMEOUT = 40 * SECOND;
const QUERY_TIMEOUT = 30 * SECOND;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;
/** Postgres allows `USER@/DATABASE?host=FOLDER` for a socket, and a URL does not. The parameter outranks any host. */
const HOSTLESS = /^([^/]*\/\/[^/]*@)(?=\/.*[?&]host=)/;

export interface Connection {
  connectionString: string;
  Client: new () => pg.Client;
  connectionTimeoutMillis: number;
  query_timeout: number;
  keepAlive: boolean;
}

/** The settings of a pool, from a URL as Postgres's own clients read it. `pg` misreads parts of one. */
export function connectionTo(given: string): Connection {
  const url = given.replace(HOSTLESS, "$1localhost");
  if (!isServerUrl(url, /^postgres(ql)?:\/\//)) {
    throw new WatchError(
      "bad-store",
      "The database's URL is not one. Write it like postgres://USER:PASSWORD@HOST/DATABASE, with any special character escaped.",
    );
  }
  const connectTimeout = connectTimeoutOf(
    new URL(url).searchParams.get("connect_timeout") || process.env.PGCONNECT_TIMEOUT,
  );
  return {
    connectionString: withSystemRoots(url),
    // A pool hands its own limit to each client, though it is also the limit on waiting for a free one.
    Client: class extends pg.Client {
      constructor(config?: pg.ClientConfig) {
        super({ ...config, connectionTimeoutMillis: connectTimeout });
      }
    },
    // That wait outlasts a connection and a query ahead of it, so a silent server is reported as one.
    connectionTimeoutMillis: connectTimeout && Math.min(connectTimeout + QUERY_TIMEOUT, LONGEST_TIMER),
    query_timeout: QUERY_TIMEOUT,
    keepAlive: true,
  };
}

/** In milliseconds. Zero is no limit. */
function connectTimeoutOf(seconds: string | undefined): number {
  if (!seconds) return CONNECT_TIMEOUT;
  const limit = Number(seconds) * SECOND;
  if (!Number.isNaN(limit)) return Math.min(Math.max(limit, 0), LONGEST_TIMER);
  process.emitWarning(
    "The database's connect_timeout is ignored. Write it as a number of seconds, such as 10.",
  );
  return CONNECT_TIMEOUT;
}

/** `pg` takes `sslrootcert=system` for a file's name. Given no file, it trusts the authorities that Node does. */
function withSystemRoots(given: string): string {
  const url = new URL(given);
  const { searchParams } = url;
  if (searchParams.get("sslrootcert") !== "system") return given;
  if (["disable", "no-verify"].includes(searchParams.get("sslmode") ?? "")) {
    throw new WatchError(
      "bad-store",
      "The database's URL has sslrootcert=system, with an sslmode that checks no certificate. Write sslmode=verify-full, or remove sslrootcert.",
    );
  }
  searchParams.delete("sslrootcert");
  searchParams.set("sslmode", "verify-full");
  return url.href;
}
