import { WatchError } from "@watch/core";
import { quote, toWatchError } from "@watch/core/internal";
import type { ThresholdDraft } from "@watch/measure";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";
import { threshold } from "../watches/threshold.ts";
import { type JsonCheck, probeFromJson } from "./json-check.ts";

type JsonThreshold = string | (Exclude<ThresholdDraft, string> & { metric?: JsonCheck; ping?: boolean });

/** `threshold` and `probeFromJson` judge the rest of it. */
const shape = z.union([z.string(), z.object({ when: z.string(), ping: z.optional(z.boolean()) })]);

export const thresholdsSchema = z.record(
  z.string(),
  z.custom<JsonThreshold>(
    (json) => shape.safeParse(json).success,
    'expected a threshold, such as "usd_today > 5" or { "when": "trust < 1", "holdFor": "5m" }',
  ),
);

/** Builds a check of each threshold. `taken` has the names of the other checks. A wrong one throws. */
export async function thresholdsFromJson(
  thresholds: Record<string, JsonThreshold>,
  taken: readonly string[],
): Promise<Record<string, Probe>> {
  const probes: [string, Probe][] = [];
  for (const [name, json] of Object.entries(thresholds)) {
    if (taken.includes(name))
      throw new WatchError("bad-runbook", `${quote(name)} is both a check and a threshold. Rename one.`);
    const { metric, ping, ...draft }: Exclude<JsonThreshold, string> =
      typeof json === "string" ? { when: json } : json;
    try {
      const probe = metric === undefined ? undefined : await probeFromJson(metric, "Its metric");
      probes.push([name, threshold(draft, { metric: probe, ping })]);
    } catch (thrown) {
      const { code, message } = toWatchError(thrown);
      throw new WatchError(code, `The threshold ${quote(name)}: ${message.replace(/^The threshold: /, "")}`);
    }
  }
  return Object.fromEntries(probes);
}
