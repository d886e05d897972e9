import { createHash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { type Bookkeeping, loadBookkeeping, markFollowed } from "@watch/runtime/internal";
import { type Project, watchNames } from "../operations/project.ts";

/**
 * Which watches a follower may run. Arming marks a watch with the folder that it was armed in, as only this machine
 * knows it, so nothing that came with a clone is run.
 */

export function placeOf({ dir }: Pick<Project, "dir">): string {
  const folder = `${statSync(dir, { bigint: true }).ino} ${realpathSync(dir)}`;
  return createHash("sha256").update(folder).digest("hex").slice(0, 16);
}

/** Names the agent's host that this process runs under, if any. A cleared context keeps the name. */
export function currentAgent(): string | undefined {
  const { CLAUDE_PID: pid, CLAUDECODE, WATCH_AGENT } = process.env;
  if (!CLAUDECODE && !WATCH_AGENT) return undefined;
  return pid && /^\d+$/.test(pid) ? pid : ANY_AGENT;
}

export const ANY_AGENT = "agent";

/** Says whether it is now the agent's. With no wish given, a watch that was the agent's stays so. */
export async function markArmed(project: Project, name: string, wish: boolean | undefined): Promise<boolean> {
  const place = placeOf(project);
  const change = (old: Bookkeeping["follow"]) => {
    const agent = currentAgent() ?? (old?.place === place ? old.agent : undefined);
    return wish === false ? undefined : { place, agent: agent ?? (wish ? ANY_AGENT : undefined) };
  };
  return (await markFollowed(name, change, project))?.agent !== undefined;
}

/** A watch that something other than an agent runs with `--once` is cron's, until it is armed again. */
export async function markTicked(project: Project, name: string): Promise<void> {
  if (currentAgent() === undefined) await markFollowed(name, () => undefined, project);
}

/** The project's watches that no follower would run until they are armed here. It loads no runbook. */
export async function unmarked(project: Project): Promise<string[]> {
  const place = placeOf(project);
  const names: string[] = [];
  for (const name of await watchNames(project)) {
    const { book } = await loadBookkeeping(project.store, name);
    if (!book || (!book.end && !isFollowed(book, place, false))) names.push(name);
  }
  return names;
}

export function isFollowed({ follow }: Bookkeeping, place: string, byAgent: boolean): boolean {
  return follow?.place === place && (!byAgent || follow.agent !== undefined);
}
