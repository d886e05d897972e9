import { orThrow } from "@watch/core";
import { triggerWatch } from "@watch/runtime";
import { type Project, requireWatch } from "./project.ts";

/** Makes a poll due now. Whichever process runs the watch takes it. */
export async function trigger(project: Project, name: string): Promise<{ triggered: string }> {
  await requireWatch(project, name);
  orThrow(await triggerWatch(name, project));
  return { triggered: name };
}
