import { orThrow, WatchError } from "@watch/core";
import { own, quote } from "@watch/core/internal";
import {
  type Colour,
  checkThreshold,
  type Dimension,
  Evidence,
  type Five,
  greenAlarm,
  type Item,
  itemise,
  type MeasureOptions,
  type Metrics,
  measure,
  metricsOf,
  parseThreshold,
  type Row,
  type Spending,
  type Threshold,
  type Usd,
} from "@watch/measure";
import { readStatus } from "@watch/runtime";
import { loadEvidence } from "@watch/runtime/internal";
import { readEvidence, recordEvidence, thumbPing } from "@watch/runtime/measuring";
import { eachEvidenceRow } from "../input/evidence-rows.ts";
import { type Project, requireWatch } from "./project.ts";

export interface MeasureInput extends Pick<MeasureOptions, "latency"> {
  now: number;
  by?: Dimension | undefined;
  /** Measures this world alone. */
  world?: string | undefined;
  /** Each is judged on this one reading. */
  thresholds?: readonly string[] | undefined;
}

export interface Scorecard extends Five {
  metrics: Metrics;
  thresholds: { when: string; value: number | null; state: "green" | "red" | "unknown" }[];
  /** How each of a watch's own thresholds stood at its last poll. */
  watches?: Record<string, Colour>;
  /** As in the watch's status. It covers every world, so it is left out of the card of one. */
  spendToday?: Spending;
  spend?: { by: Dimension; total: Usd; items: Item[] };
  worlds?: Record<string, Five>;
}

export async function measureFile(file: string, input: MeasureInput): Promise<Scorecard> {
  const thresholds = thresholdsOf(input);
  const all = new Evidence();
  await eachEvidenceRow(file, (row) => all.add(row));
  const evidence = inWorld(all, input.world);
  return { ...cardOf(evidence, thresholds, input), ...itemsOf(evidence, input) };
}

/** Reads only. No runbook is loaded, and the log of evidence is read only to itemise it or to pick a world. */
export async function measureWatch(project: Project, name: string, input: MeasureInput): Promise<Scorecard> {
  const thresholds = thresholdsOf(input);
  await requireWatch(project, name);
  const status = orThrow(await readStatus({ name }, project));
  const watches = status.thresholds.map((threshold) => {
    const state = status.checks.find(({ check }) => check === threshold)?.state;
    return [threshold, state === "rested" ? state : state?.startsWith("red") ? "red" : "green"] as const;
  });

  const { by, world, now } = input;
  const stored = await loadEvidence(project.store, name, now);
  const latency = { ...stored.latency, ...input.latency };
  const rows = (by ?? world) === undefined ? [] : orThrow(await readEvidence(name, project));
  const history = inWorld(new Evidence(rows), world);
  const { evidence, earlier } = world === undefined ? stored : { evidence: history, earlier: undefined };
  return {
    ...cardOf(evidence, thresholds, { ...input, latency, earlier }),
    watches: Object.fromEntries(watches),
    ...(world === undefined && status.spendToday && { spendToday: status.spendToday }),
    ...itemsOf(history, input),
  };
}

function thresholdsOf({ thresholds = [] }: MeasureInput): Threshold[] {
  const known = Object.keys(metricsOf(new Evidence(), 0));
  return thresholds.map((text) => {
    const threshold = orThrow(parseThreshold(text));
    if (known.includes(threshold.metric)) return threshold;
    throw new WatchError(
      "bad-threshold",
      `There is no metric ${quote(threshold.metric)}. Use one of: ${known.join(", ")}.`,
    );
  });
}

function inWorld(evidence: Evidence, name: string | undefined): Evidence {
  if (name === undefined) return evidence;
  const worlds = evidence.byWorld();
  const found = worlds.size === 0 ? evidence : worlds.get(name);
  if (found) return found;
  const known = [...worlds.keys()].slice(0, 20).map((world) => quote(world));
  throw new WatchError(
    "unknown-world",
    `No row is in the world ${quote(name)}. Use one of: ${known.join(", ")}.`,
  );
}

function cardOf(
  evidence: Evidence,
  thresholds: readonly Threshold[],
  { now, latency, earlier }: MeasureInput & MeasureOptions,
): Scorecard {
  const metrics = metricsOf(evidence, now, { latency, earlier });
  return {
    ...measure(evidence, now, { latency, earlier }),
    metrics,
    thresholds: thresholds.map((threshold) => {
      const value = own(metrics, threshold.metric) ?? null;
      const { red } = checkThreshold(greenAlarm, threshold, value, now).alarm;
      return { when: threshold.when, value, state: value === null ? "unknown" : red ? "red" : "green" };
    }),
  };
}

function itemsOf(
  evidence: Evidence,
  { by, now, latency }: MeasureInput,
): Pick<Scorecard, "spend" | "worlds"> {
  if (by === undefined) return {};
  const spend = itemise(evidence, by);
  if (by !== "world") return { spend };
  const worlds = [...evidence.byWorld()].map(
    ([name, world]) => [name, measure(world, now, { latency })] as const,
  );
  return { spend, worlds: Object.fromEntries(worlds) };
}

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
