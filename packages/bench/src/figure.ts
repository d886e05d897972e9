import * as z from "zod/mini";

export const figureSchema = z.object({
  label: z.string(),
  /** `×` marks a ratio. */
  unit: z.string(),
  samples: z.array(z.number()).check(z.minLength(1)),
  /** The most that the median may be. Without it, the figure is only reported. */
  target: z.optional(z.number()),
});

export type Figure = z.infer<typeof figureSchema>;

export function figure(label: string, unit: string, samples: readonly number[], target?: number): Figure {
  if (samples.length === 0 || !samples.every(Number.isFinite))
    throw new Error(`"${label}" was not measured: its samples are [${samples}].`);
  return { label, unit, samples: samples.map((sample) => Number(sample.toPrecision(6))), target };
}

/** Pairs samples by round, so that what slowed both sides of a round cancels out. */
export function ratio(label: string, ours: readonly number[], theirs: readonly number[], target?: number) {
  const samples = ours.map((sample, round) => sample / (theirs[round] ?? Number.NaN));
  return figure(label, "×", samples, target);
}

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (index: number) => sorted[index] ?? Number.NaN;
  return (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2;
}

export function holds({ samples, target }: Figure): boolean | undefined {
  return target === undefined ? undefined : median(samples) <= target;
}

function digits(value: number): string {
  return (Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value)).toLocaleString("en-US");
}

/** A figure's label, median, spread, target and verdict, as they are printed. */
export function inWords(shown: Figure) {
  const { label, unit, samples, target } = shown;
  const amount = (value: number) => `${digits(value)}${/^[×%]?$/.test(unit) ? "" : " "}${unit}`;
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  return {
    label,
    value: amount(median(samples)),
    spread: least === most ? "" : `${digits(least)}–${digits(most)}`,
    target: target === undefined ? "" : `≤ ${amount(target)}`,
    verdict: target === undefined ? "" : holds(shown) ? "holds" : "misses",
  };
}
