import { spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { Duplex } from "node:stream";
import { WatchError } from "@watch/core";

/**
 * Nothing but the protocol may use stdin and stdout, and a runbook, or a command that it starts, can use both.
 * Node cannot move a descriptor, so the server is a child whose stdout is stderr, and whose parent relays.
 */

const MARK = "WATCH_MCP_RELAYED";
const WIRE = 3;

/** The connection to the host, in a process that `relay` started. */
export function relayedWire(): Duplex | undefined {
  if (process.env[MARK] === undefined) return undefined;
  delete process.env[MARK];
  return new Socket({ fd: WIRE, allowHalfOpen: true });
}

/** Runs this command line again as the server, and gives its exit status. However this process ends, the server stops. */
export async function relay(stopping: AbortSignal): Promise<number> {
  const server = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [MARK]: "1" },
    stdio: ["ignore", 2, 2, "pipe"],
  });
  const wire = server.stdio[WIRE];
  if (wire instanceof Duplex) {
    const hangUp = () => {
      process.stdin.unpipe(wire);
      wire.end();
    };
    // A server that has gone says so with its exit status.
    wire.on("error", () => undefined);
    process.stdin.on("error", hangUp).pipe(wire).pipe(process.stdout);
    process.stdout.on("error", () => {
      hangUp();
      wire.resume();
    });
    stopping.addEventListener("abort", hangUp);
  }
  await once(server, "close");
  if (server.exitCode !== null) return server.exitCode;
  throw new WatchError("stopped", `The server was ended by ${server.signalCode}. Start it again.`);
}
