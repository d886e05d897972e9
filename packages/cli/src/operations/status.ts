import { orThrow } from "@watch/core/internal";
import { readStatus, type Status } from "@watch/runtime";
import { type Project, requireWatch, watchNames } from "./project.ts";

/** Reads only. No runbook is loaded. */
export async function status(project: Project, name?: string): Promise<{ watches: Status[] }> {
  if (name !== undefined) await requireWatch(project, name);
  const watches: Status[] = [];
  for (const watch of name === undefined ? await watchNames(project) : [name]) {
    const found = orThrow(await readStatus(watch, project));
    if (found) watches.push(found);
  }
  return { watches };
}
