import { runbookPage } from "@watch/runtime";
import { type Project, requireRunbook } from "./project.ts";

/** A watch's runbook as Markdown. No probe is run. */
export async function page(project: Project, name: string): Promise<{ page: string }> {
  return { page: runbookPage(await requireRunbook(project, name)) };
}
