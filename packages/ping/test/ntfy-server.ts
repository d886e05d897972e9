import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { eventually } from "../../repo-checks/test/eventually.ts";

const program = process.env.NTFY_BIN ?? "ntfy";
export const hasNtfy = String(spawnSync(program, ["serve", "--help"]).stdout).includes("--listen-http");

/** A real ntfy server on loopback. `env` holds its settings. */
export async function startNtfy(env = {}) {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const address = `127.0.0.1:${spare.address().port}`;
  await once(spare.close(), "close");
  const origin = `http://${address}`;
  const server = spawn(program, ["serve", "--config", "/dev/null", "--listen-http", address], {
    stdio: "ignore",
    env: { ...process.env, ...env },
  });
  await eventually(() => fetch(`${origin}/v1/health`));
  /** Runs one of ntfy's commands with the same settings, and gives all that it printed. */
  const admin = (command, ...args) =>
    spawnSync(program, [command, "--config", "/dev/null", ...args], {
      env: { ...process.env, ...env, NTFY_PASSWORD: "a password" },
    }).output.join("");
  return { origin, admin, stop: () => void server.kill() };
}
