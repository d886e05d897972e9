import { orThrow } from "@watch/core";
import type { Row } from "@watch/measure";
import { recordEvidence, thumbPing } from "@watch/runtime/measuring";
import { eachEvidenceRow } from "../input/evidence-rows.ts";
import { type Project, requireWatch } from "./project.ts";

/** Records a file's rows in a watch. If one is wrong, none is. */
export async function addEvidence(project: Project, name: string, file: string): Promise<{ added: number }> {
  await requireWatch(project, name);
  const rows: Row[] = [];
  await eachEvidenceRow(file, (row) => rows.push(row));
  if (rows.length > 0) orThrow(await recordEvidence(name, rows, project));
  return { added: rows.length };
}

/** `id` is an ask's, or that of a ping, which stands for the pass that sent it. */
export async function thumb(
  project: Project,
  name: string,
  id: string,
  up: boolean,
): Promise<{ id: string; ask: string; up: boolean }> {
  await requireWatch(project, name);
  return { id, ...orThrow(await thumbPing(name, id, up, project)), up };
}
