import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";
const folders = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
  ...process.env.PATH.split(delimiter),
];
const bin = folders.find((folder) => existsSync(join(folder, "initdb")));

export const hasPostgres = bin !== undefined;
export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;
export const PASSWORD = "correct-horse-battery";

/** It is below the range that the kernel hands out, so that no connection takes it while a server restarts. */
export async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    const free = await once(server, "listening").catch(() => false);
    if (!free) continue;
    await once(server.close(), "close");
    return port;
  }
}

/** A server in a process of ours, which can be stopped and started again on the same port and data. */
async function serve(command, args, options, isUp, stopSignal) {
  let child;
  const start = async () => {
    child = spawn(command, args, { ...options, stdio: "ignore" });
    while (!isUp()) {
      const ending = child.exitCode ?? child.signalCode;
      if (ending !== null) throw new Error(`${command} ended with ${ending}.`);
      await sleep(50);
    }
  };
  const stop = async () => {
    if (child.exitCode === null && child.kill(stopSignal)) await once(child, "exit");
  };
  await start();
  return {
    start,
    stop,
    remove: () => stop().then(() => rmSync(options.cwd, { recursive: true, force: true })),
  };
}

/** A Postgres of its own, on loopback. It refuses to run as root, so root runs it as nobody. */
export async function startPostgres(settings = []) {
  const cwd = mkdtempSync(join(tmpdir(), "watch-postgres-"));
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  execFileSync(
    join(bin, "initdb"),
    ["-D", "data", "-U", "watch", "-A", "trust", "--no-sync", "-E", "UTF8", "--locale", "C"],
    { cwd, ...user, stdio: "ignore" },
  );
  const port = String(await freePort());
  const args = [
    "-D",
    "data",
    "-h",
    "127.0.0.1",
    "-p",
    port,
    "-k",
    "",
    ...settings.flatMap((setting) => ["-c", setting]),
  ];
  const isUp = () =>
    spawnSync(join(bin, "pg_isready"), ["-h", "127.0.0.1", "-p", port, "-U", "watch", "-d", "postgres"])
      .status === 0;
  const server = await serve(join(bin, "postgres"), args, { cwd, ...user }, isUp, "SIGINT");
  const url = `postgres://watch:${PASSWORD}@127.0.0.1:${port}/postgres`;
  const query = async (text) => {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(text).finally(() => client.end());
  };
  return { ...server, url, query };
}

export async function startRedis(...settings) {
  const cwd = mkdtempSync(join(tmpdir(), "watch-redis-"));
  const port = String(await freePort());
  const isUp = () => spawnSync("redis-cli", ["-h", "127.0.0.1", "-p", port, "ping"]).stdout?.includes("PONG");
  const server = await serve(
    "redis-server",
    ["--bind", "127.0.0.1", "--port", port, "--save", "", ...settings],
    { cwd },
    isUp,
    "SIGTERM",
  );
  return { ...server, url: `redis://127.0.0.1:${port}` };
}
