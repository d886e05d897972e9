import { orThrow, systemClock, WatchError } from "@watch/core";
import { codeOf, findSecrets, SECOND, toResult, within } from "@watch/core/internal";
import type { PostgresStore } from "@watch/fleet/postgres";
import { LEDGER } from "@watch/runtime/internal";

const CLOSE_TIMEOUT = 5 * SECOND;

export interface Database extends PostgresStore {
  /** As `--store` takes it. It holds no secret. */
  spec: string;
  /** The variable that holds its URL. */
  variable: string;
}

/** Connects to the store that `postgres:ENV_VAR` names. No error repeats what was typed, which may be a URL. */
export async function openDatabase(spec: string, flag: string): Promise<Database> {
  const variable = /^postgres:([A-Za-z_]\w*)$/.exec(spec)?.[1];
  if (variable === undefined || findSecrets(variable).length > 0) {
    throw new WatchError(
      "usage",
      `${flag} takes files, or postgres: and the name of a variable that holds the URL, such as postgres:DATABASE_URL.`,
    );
  }
  const { postgresStore } = await import("@watch/fleet/postgres").catch(withoutFleet);
  const store = postgresStore({ url: urlIn(variable, "database") });
  // What was committed is safe, and a lease that is not handed back runs out.
  const close = async () =>
    void (await toResult(() =>
      within({ what: "Closing the database", timeout: CLOSE_TIMEOUT, clock: systemClock }, () =>
        store.close(),
      ),
    ));
  const connected = await store.connect();
  if (connected.isErr()) await close();
  orThrow(connected);
  const locate = (watch: string, document: string) =>
    document === LEDGER ? `watchctl ledger show ${watch} --store ${spec}` : `${document} of ${watch}`;
  return { ...store, spec, variable, locate, close };
}

export function urlIn(variable: string, what: string): string {
  const url = process.env[variable]?.trim();
  if (url) return url;
  throw new WatchError("usage", `The variable ${variable} is not set. Set it to the URL of the ${what}.`);
}

/** Explains a failed import of `@watch/fleet`. */
export function withoutFleet(thrown: unknown): never {
  if (!["ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"].includes(codeOf(thrown) ?? "")) throw thrown;
  throw new WatchError(
    "no-fleet",
    "A database needs @watch/fleet, which this watchctl lacks; the plugin's never has it. Install @watch/cli and @watch/fleet, and run that watchctl.",
  );
}
