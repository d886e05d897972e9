import { WatchError } from "@watch/core";
import { orThrow, quote } from "@watch/core/internal";
import type { Row } from "@watch/measure";
import { recordEvidence } from "@watch/runtime";
import { JOURNAL, Scores } from "@watch/runtime/internal";
import { fromThrowable } from "neverthrow";
import * as z from "zod/mini";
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
  const history = await new Scores({ store: project.store, watch: name }).history();
  const ask = history.some((row) => row.type === "ask" && row.id === id)
    ? id
    : await askOfPing(project, name, id);
  if (ask === undefined) {
    throw new WatchError(
      "unknown-ask",
      `${quote(id)} is not an ask of ${name}, or a ping that one of its passes sent. Give a wake's id, or such a ping's.`,
    );
  }
  orThrow(await recordEvidence(name, [{ type: "thumb", ask, up }], project));
  return { id, ask, up };
}

const lineShape = z.object({ event: z.string(), at: z.string(), id: z.optional(z.string()) });

/** A pass journals its pings, and then itself, all at one time. */
async function askOfPing({ store }: Project, name: string, ping: string): Promise<string | undefined> {
  let sentAt: string | undefined;
  for await (const text of store.read(name, JOURNAL)) {
    const line = lineShape.safeParse(fromThrowable(JSON.parse)(text).unwrapOr(undefined)).data;
    if (line?.event === "ping" && line.id === ping) sentAt = line.at;
    else if (line?.event === "pass" && line.at === sentAt) return line.id;
  }
  return undefined;
}
