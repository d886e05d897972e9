import { type Json, orThrow, toReading } from "@watch/core";
import { jsonSchema, MINUTE, own } from "@watch/core/internal";
import {
  Evidence,
  type MeasureOptions,
  metricsOf,
  parseThreshold,
  type ThresholdDraft,
} from "@watch/measure";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";
import type { JsonDocument } from "../engine/documents.ts";
import type { EvidenceStore } from "../engine/evidence.ts";
import type { Board, Checks } from "../model/board.ts";
import type { ThresholdReading } from "../model/bookkeeping.ts";
import { type ProposalState, promotedWatches, rests } from "./proposal-store.ts";
import { type ThresholdProbe, threshold } from "./threshold.ts";

export interface World {
  document: JsonDocument<ProposalState>;
  evidenceStore: EvidenceStore;
  /** The metrics that the host supplies. */
  metrics: Checks;
  latency: MeasureOptions["latency"];
}

export const metricNames = (supplied: Checks) =>
  Object.keys({ ...metricsOf(new Evidence(), 0), ...supplied });

/** A threshold on a world's evidence or on a metric of its host's, which can be rested. */
export function worldThreshold(
  { document, evidenceStore, metrics, latency }: World,
  name: string,
  draft: ThresholdDraft,
): ThresholdProbe {
  const probe = threshold(draft, {
    metric: own(metrics, orThrow(parseThreshold(draft)).metric),
    ping: false,
  });
  return {
    ...probe,
    read: async (context) =>
      rests(await document.read(), name)
        ? toReading("rested" as const, { source: probe.source, at: context.now })
        : probe.read({ ...context, metrics: () => evidenceStore.metrics(context.now, latency) }),
  };
}

const cursorsSchema = z.record(z.string(), jsonSchema);

/** The thresholds that were proposed and promoted, as one check, because a runbook's checks are fixed. */
export function promotedCheck(world: World): Probe {
  const source = "the promoted watches";
  return {
    source,
    timeout: MINUTE,
    async read(context) {
      const before = cursorsSchema.safeParse(context.cursor).data ?? {};
      const cursor: Record<string, Json> = {};
      const states: Record<string, string> = {};
      const raw: Record<string, unknown> = {};
      for (const { id, text } of promotedWatches(await world.document.read())) {
        // The host may have stopped supplying its metric, which is then unknown.
        const { metric } = orThrow(parseThreshold(text));
        const lost = !metricNames(world.metrics).includes(metric);
        const probe = worldThreshold(
          lost ? { ...world, metrics: { [metric]: () => null } } : world,
          id,
          text,
        );
        const reading = await probe.read({ ...context, cursor: own(before, id) });
        if (!reading.measured) return reading;
        [states[id], raw[id], cursor[id]] = [reading.value, reading.raw, reading.cursor ?? null];
      }
      const reading = await toReading(states, { source, at: context.now, raw });
      return reading.measured ? { ...reading, cursor } : reading;
    },
  };
}

const byId = z.record(z.string(), z.unknown());

/** How each threshold that could be read stands, the promoted ones included. */
export function thresholdReadings(
  thresholds: Readonly<Record<string, ThresholdProbe>>,
  stored: ProposalState,
  board: Board,
): ThresholdReading[] {
  const stands = (name: string, text: string, state: unknown, raw: unknown): ThresholdReading[] => {
    const { when, metric } = orThrow(parseThreshold(text));
    if (typeof state !== "string") return [];
    const value = typeof raw === "number" ? raw : null;
    return [{ name, when, metric, state: rests(stored, name) ? "rested" : state, value }];
  };
  const sides = (name: string) => {
    const reading = own(board, name);
    return reading?.measured ? [reading.value, reading.raw] : [];
  };
  const [states, values] = sides("promoted").map((side) => byId.safeParse(side).data);
  return [
    ...Object.entries(thresholds).flatMap(([name, { source }]) => {
      const [state, raw] = sides(name);
      return stands(name, source, state, raw);
    }),
    ...promotedWatches(stored).flatMap(({ id, text }) => stands(id, text, states?.[id], values?.[id])),
  ];
}
