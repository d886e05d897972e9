import type { Measurement } from "./measurement.ts";

export type Colour = "green" | "red" | "rested";

/** The scorecard as text: how many are measured, each in words, and how the thresholds stand. */
export function renderCard(
  measurements: Readonly<Record<string, Measurement>>,
  thresholds: readonly Colour[] = [],
): string {
  const all = Object.entries(measurements);
  const known = all.filter(([, measurement]) => measurement.known).length;
  const tally = (["green", "red", "rested"] as const).map(
    (colour) => `${thresholds.filter((one) => one === colour).length} ${colour}`,
  );
  return [
    known === 0 ? "nothing measured yet" : `${known} of ${all.length} measured · target 1.0`,
    ...all.map(([name, { words }]) => `${name}: ${words}`),
    ...(thresholds.length > 0 ? [`watches: ${tally.join(" · ")}`] : []),
  ].join("\n");
}
