import { orThrow } from "@watch/core";
import { markImprovement } from "@watch/runtime/measuring";
import { type Project, requireWatch } from "./project.ts";

/** Marks a reply for the critic. Gives the marker that its proposal will name. */
export async function improve(
  project: Project,
  { name, ask, note, by }: { name: string; ask: string; note: string; by: string },
): Promise<{ marker: string }> {
  await requireWatch(project, name);
  return orThrow(await markImprovement(name, { ask, note, by }, project));
}
