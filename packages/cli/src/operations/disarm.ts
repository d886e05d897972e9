import { orThrow } from "@watch/core";
import { disarmWatch } from "@watch/runtime";
import { type Project, requireWatch, watchNames } from "./project.ts";

/** Disarms one watch or, with no name, all. Gives those that were armed. */
export async function disarm(project: Project, name?: string): Promise<{ disarmed: string[] }> {
  if (name !== undefined) await requireWatch(project, name);
  const disarmed: string[] = [];
  for (const watch of name === undefined ? await watchNames(project) : [name]) {
    if (orThrow(await disarmWatch(watch, project))) disarmed.push(watch);
  }
  return { disarmed };
}
