import { type Conditions, type Json, judgeDispatch, type Reading, type StandingLine } from "@watch/core";
import { hashText, messageOf, validate } from "@watch/core/internal";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";
import { holds } from "../decide/standing.ts";
import type { CitedDocument, JudgedDispatch } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Host } from "../ports/options.ts";
import type { Writer } from "./writer.ts";

/** Runs one of a runbook's probes, with the watch's clock, folder and metrics. */
export type ReadProbe = (probe: Probe, cursor?: Json, dir?: string) => Promise<Reading>;

/** Measures the conditions that these lines cite. Only the runbook's probes run: the ledger just names them. */
export async function measureConditions(
  probes: Runbook["conditions"],
  lines: readonly StandingLine[],
  read: ReadProbe,
): Promise<Conditions> {
  const cited = new Set(lines.map((line) => line.while));
  const conditions: Record<string, boolean | null> = {};
  for (const [name, probe] of Object.entries(probes)) {
    if (cited.has(name)) conditions[name] = holds(await read(probe));
  }
  return conditions;
}

export async function readCitedDocuments(
  lines: readonly StandingLine[],
  host: Host | undefined,
): Promise<CitedDocument[]> {
  const documents: CitedDocument[] = [];
  for (const path of new Set(lines.flatMap(({ cites }) => cites?.path ?? []))) {
    try {
      const text = await host?.readDocument?.(path);
      if (text === undefined) throw new Error("This host cannot read documents.");
      documents.push({ path, text, hash: await hashText(text) });
    } catch (thrown) {
      documents.push({ path, text: null, error: messageOf(thrown), hash: "unreadable" });
    }
  }
  return documents;
}

const instant = z.union([z.number(), z.date()]);
const dispatchesSchema = z.array(
  z.object({ id: z.string(), running: z.boolean(), lastSeenAt: instant, messagedAt: z.optional(instant) }),
);

/** Gives `null`, and journals why, if they cannot be listed. */
export async function judgeDispatches(
  dispatches: Runbook["dispatches"],
  read: ReadProbe,
  writer: Writer,
): Promise<JudgedDispatch[] | null> {
  if (!dispatches) return [];
  const reading = await read(dispatches.list);
  const listed = validate(
    dispatchesSchema,
    reading.measured ? reading.value : undefined,
    "bad-dispatch",
    "The dispatches",
  );
  if (listed.isOk())
    return listed.value.map((one) => ({
      id: one.id,
      verdict: judgeDispatch(one, dispatches, writer.clock.now()),
    }));
  const error = reading.measured ? listed.error.message : reading.error;
  await writer.note([{ event: "poll-failed", check: "dispatches", error, wake: false, at: reading.at }]);
  return null;
}
