import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { formatTime } from "@watch/core/internal";
import { loadBookkeeping } from "@watch/runtime/internal";
import type { Project } from "../operations/project.ts";
import { interruption } from "../terminal/signals.ts";
import { HostFiles } from "./host-files.ts";
import { keepFollowing, sayingOnce, stopWithHost, troubleLine, wakeLine } from "./run.ts";

/** What the host is told when the agent ends its turn. */

/** Asks the agent, once, to end each pass that it began. A pass is this agent's if its transcript holds the token. */
export async function unfinishedPasses(
  projects: readonly Project[],
  transcript: string | undefined,
): Promise<string | undefined> {
  const isOwn = (token: string) =>
    transcript === undefined || !existsSync(transcript) || readFileSync(transcript).includes(token);
  const reminders: string[] = [];
  for (const project of projects) {
    for (const name of await project.store.list()) {
      const lease = (await loadBookkeeping(project.store, name)).book?.lease;
      if (lease?.holder !== "agent" || lease.until <= Date.now() || !isOwn(lease.token)) continue;
      if (!new HostFiles(project).isNews(`${name} pass`, lease.token)) continue;
      reminders.push(
        `Your pass on the watch ${name} is still open, and holds back its news until ${formatTime(lease.until)}. Finish it, then run: watchctl pass end ${name} --token ${lease.token}`,
      );
    }
  }
  return reminders.length === 0
    ? undefined
    : JSON.stringify({ decision: "block", reason: reminders.join("\n") });
}

/** Stands in for the monitor: follows the agent's watches until there is something to wake it for, and gives that. */
export async function firstWake([project]: readonly Project[]): Promise<string | undefined> {
  if (!project || isOneShot()) return undefined;
  const host = new HostFiles(project);
  const unlock = host.lock();
  if (!unlock) return undefined;

  const stopping = interruption();
  stopWithHost(host.agent, stopping);
  const lines: string[] = [];
  await keepFollowing(
    project,
    {
      byAgent: true,
      ack: true,
      signal: stopping.signal,
      onWake: async (wake) => void lines.push(wakeLine(wake)),
      onTrouble: sayingOnce(
        (watch, message) => lines.push(troubleLine(watch, message)),
        (topic, text) => host.isNews(topic, text),
      ),
      leavesTo: (agent) => host.hasOther(agent),
    },
    (watches) => watches > 0 && lines.length === 0,
  ).finally(unlock);
  return lines.length === 0 ? undefined : lines.join("\n");
}

/** `claude -p` with one prompt waits for its hooks before it exits, so a hook that stayed would hang a script. */
function isOneShot(): boolean {
  const { CLAUDE_CODE_ENTRYPOINT: entry, CLAUDE_PID: pid = "" } = process.env;
  if (entry !== "sdk-cli") return false;
  const args = execFileSync("ps", ["-ww", "-o", "args=", "-p", pid], { encoding: "utf8" });
  return !/\s--input-format[ =]stream-json\b/.test(args);
}
