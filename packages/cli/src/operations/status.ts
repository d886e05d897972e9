import { orThrow } from "@watch/core";
import { readStatus, type Status } from "@watch/runtime";
import { findRunbooks } from "@watch/runtime/node/internal";
import { type Project, requireWatch, stemOf, watchNames } from "./project.ts";

/** A watch whose state cannot be read at all, such as one in a newer format. */
export interface Unreadable {
  name: string;
  health: "damaged";
  polls: null;
  wakes: null;
  error: string;
}

export function hasRun({ lastPoll, lastPass }: Status): boolean {
  return lastPoll !== null || lastPass !== null;
}

/** Reads only. No runbook is loaded. A ledger that is kept with no watch behind it is shown only by name. */
export async function status(project: Project, name?: string): Promise<{ watches: (Status | Unreadable)[] }> {
  const runbooks = findRunbooks(project.dir);
  const isInstance = (watch: string) => runbooks.get(stemOf(watch))?.some((file) => !file.endsWith(".json"));
  const isLedgerOnly = (found: Status) =>
    !runbooks.has(found.name) && !isInstance(found.name) && !hasRun(found) && found.health !== "damaged";
  if (name !== undefined) {
    await requireWatch(project, name);
    const found = orThrow(await readStatus({ name }, project));
    // No pass is expected of it, so none can be late.
    const excused = isLedgerOnly(found) && found.health === "overdue";
    return { watches: [excused ? { ...found, health: "armed", nextWake: null } : found] };
  }

  const watches: (Status | Unreadable)[] = [];
  for (const watch of await watchNames(project)) {
    const found = await readStatus({ name: watch }, project);
    if (found.isErr())
      watches.push({ name: watch, health: "damaged", polls: null, wakes: null, error: found.error.message });
    else if (!isLedgerOnly(found.value)) watches.push(found.value);
  }
  return { watches };
}
