import { once } from "node:events";
import type { Duplex } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Project } from "../operations/project.ts";
import { warn } from "../terminal/output.ts";
import { Runners } from "./runners.ts";
import { createServer } from "./server.ts";
import type { Session } from "./tool.ts";
import { Wakes } from "./wakes.ts";

/** Serves until the host hangs up or `stopping` is aborted. By then every call has ended and every watch is saved. */
export async function serve(
  project: Project,
  wire: Duplex,
  { allowCommands, stopping }: { allowCommands: boolean; stopping: AbortController },
): Promise<void> {
  const { signal } = stopping;
  const runners = new Runners(project, signal);
  const wakes = new Wakes(project, runners);
  const session: Session = { project, allowCommands, runners, wakes, calls: new Set() };

  // `serveStdio` takes `onclose` for itself.
  class Transport extends StdioServerTransport {
    override close(): Promise<void> {
      stopping.abort();
      return super.close();
    }
  }
  const connection = serveStdio(() => createServer(session), {
    transport: new Transport(wire, wire),
    onerror: ({ message }) => warn(`mcp: ${message}`),
  });

  if (!signal.aborted) await once(signal, "abort");
  await connection.close();
  await Promise.allSettled(session.calls);
  await runners.stopAll();
}
