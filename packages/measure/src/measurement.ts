import Big from "big.js";

/** A ratio with its counts and its sentence. With nothing to measure it is unknown, which is neither 0 nor 1. */
export type Measurement =
  | { known: true; value: number; numerator: number; denominator: number; words: string }
  | { known: false; value: null; words: string };

export interface Ratio {
  /** Counts, or exact decimals. */
  numerator: number | string;
  denominator: number | string;
  /** What follows the counts, such as "graded replies passed". */
  counted: string;
  /** Why there is nothing to measure, such as "no reply has been graded yet". */
  unknown: string;
  /** Written before each count, such as "$". */
  unit?: string;
}

/** The double nearest below 1. */
const NEARLY_ONE = 1 - Number.EPSILON / 2;

/**
 * Makes a measurement, as each of the five is made.
 *
 * @example ratio({ numerator: 4, denominator: 5, counted: "links resolved", unknown: "no link was checked" })
 */
export function ratio({ numerator, denominator, counted, unknown, unit = "" }: Ratio): Measurement {
  if (new Big(denominator).eq(0)) return { known: false, value: null, words: `unknown — ${unknown}` };
  const [over, under] = [Number(numerator), Number(denominator)];
  const value = new Big(numerator).lt(denominator) ? Math.min(over / under, NEARLY_ONE) : over / under;
  const words = `${fourPlaces(value)} — ${unit}${numerator} of ${unit}${denominator} ${counted}`;
  return { known: true, value, numerator: over, denominator: under, words };
}

/** Rounding never shows a shortfall as 1.0000. */
function fourPlaces(value: number): string {
  return value < 1 && value > 0.9999 ? "0.9999" : value.toFixed(4);
}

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
