import { own } from "@watch/core/internal";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";
import type { Board } from "../model/board.ts";
import type { ThresholdReading } from "../model/bookkeeping.ts";
import type { PingRequest } from "./pings.ts";

const thresholdShape = z.object({ threshold: z.object({ metric: z.string(), pings: z.boolean() }) });

export function thresholdOf(probe: Probe): z.infer<typeof thresholdShape>["threshold"] | undefined {
  return "threshold" in probe ? thresholdShape.safeParse(probe).data?.threshold : undefined;
}

/** How each threshold that the chassis pings for stands. */
export function thresholdsOn(board: Board, checks: Readonly<Record<string, Probe>>): ThresholdReading[] {
  return Object.entries(checks).flatMap(([name, probe]) => {
    const [declared, reading] = [thresholdOf(probe), own(board, name)];
    if (!declared?.pings || !reading?.measured) return [];
    const { source: when, raw, text: state } = reading;
    return [{ name, when, metric: declared.metric, state, value: typeof raw === "number" ? raw : null }];
  });
}

export const isRed = ({ state }: ThresholdReading) => state.startsWith("red");

export const thresholdKeys = (name: string) => ({ red: `red:${name}`, unknown: `unknown:${name}` });

/** One ping for each red, and one notice for each long unknown. */
export function thresholdPings(reading: ThresholdReading, report = `${reading.name} is red.`): PingRequest[] {
  const { name, when, metric, state, value } = reading;
  const evidence = [{ subject: metric, value: value ?? state, source: when }];
  const keys = thresholdKeys(name);
  const red = { key: keys.red, report, title: when, evidence };
  const unknown = {
    key: keys.unknown,
    report: `${metric} has been unknown for a long time, so ${name} can neither turn red nor clear.`,
    severity: "info",
    evidence,
  } as const;
  return [
    isRed(reading)
      ? { type: "raise", draft: red }
      : { type: "resolve", key: red.key, options: { silent: state === "rested" } },
    state.endsWith("unknown")
      ? { type: "raise", draft: unknown }
      : { type: "resolve", key: unknown.key, options: { silent: true } },
  ];
}
