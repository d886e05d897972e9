import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname, join } from "node:path";
import type { Lab } from "./lab.ts";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65_534;

/** The folder of Postgres's programs, if it is installed. */
export function findPostgres(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  return [
    ...versions.map((version) => join(DEBIAN, version, "bin")),
    ...(process.env.PATH ?? "").split(delimiter),
  ].find((folder) => existsSync(join(folder, "initdb")));
}

/** It is below the range that the kernel hands out, so that no connection takes it during an outage. */
async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    await once(server.close(), "close");
    return port;
  }
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A new database on loopback with default settings, which can be stopped and started again. */
export async function startPostgres(lab: Lab, bin: string) {
  const dir = lab.folder();
  const port = String(await freePort());
  // Postgres refuses to run as root. As nobody, it must be able to reach its folder inside the lab's.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) {
    chmodSync(dirname(dir), 0o711);
    chownSync(dir, NOBODY, NOBODY);
  }
  const run = (program: string, ...args: string[]) =>
    isRoot
      ? lab.start(
          "setpriv",
          [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", join(bin, program), ...args],
          dir,
        )
      : lab.start(join(bin, program), args, dir);
  const address = ["-h", "127.0.0.1", "-p", port];
  const isUp = () =>
    spawnSync(join(bin, "pg_isready"), [...address, "-U", "watch", "-d", "postgres"]).status === 0;
  const start = async () => {
    const started = run("postgres", "-D", "data", "-k", "", ...address);
    await started.until("it took connections", isUp);
    return started;
  };

  await run("initdb", ..."-D data -U watch -A trust --no-sync -E UTF8 --locale C".split(" ")).finish();
  let server = await start();
  const url = `postgres://watch@127.0.0.1:${port}/postgres`;
  return {
    url,
    pid: () => server.pid,
    async start() {
      server = await start();
    },
    /** A kill would leave its shared memory behind. */
    async stop() {
      await run("pg_ctl", "stop", "-D", "data", "--mode=fast").finish();
    },
    async deadlocks() {
      const query = "SELECT sum(deadlocks) FROM pg_stat_database";
      return Number((await run("psql", "-Atc", query, url).finish())[0]);
    },
  };
}
