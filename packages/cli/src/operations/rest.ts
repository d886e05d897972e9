import { orThrow } from "@watch/core";
import type { Rest } from "@watch/measure";
import { rest as askToRest } from "@watch/runtime/measuring";
import { type Project, requireWatch } from "./project.ts";

/** Takes one party's word to rest an intention or a threshold. */
export async function rest(
  project: Project,
  { name, target, by }: { name: string; target: string; by: string },
): Promise<Rest & { target: string; rested: boolean }> {
  await requireWatch(project, name);
  const asked = orThrow(await askToRest(name, target, { by }, project));
  return { target, rested: asked.at !== null, ...asked };
}
