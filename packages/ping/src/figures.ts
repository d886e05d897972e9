import type { EvidenceEntry } from "./message.ts";

/** A number that stands by itself or with a unit. One inside a name, a version, a date or a time is no figure. */
const FIGURE = /(?<![\p{L}\p{N}#_.,:/@-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d_]|[.,:/-]\d)/gu;
/** A very small or large value prints with an exponent, as "1e-7", and a text may write it either way. */
const NUMBERS = [/\d+(?:,\d{3})*(?:\.\d+)?/g, /\b\d(?:\.\d+)?e[+-]\d+/g];

const toNumber = (figure: string) => Number(figure.replaceAll(",", ""));

/** The figures in a text that no entry of its evidence carries. */
export function unsourcedFigures(text: string, evidence: readonly EvidenceEntry[]): string[] {
  const carried = new Set(
    evidence
      .flatMap(({ subject, value }) => NUMBERS.flatMap((form) => `${subject} ${value}`.match(form) ?? []))
      .map(toNumber),
  );
  return [...new Set(text.match(FIGURE) ?? [])].filter((figure) => !carried.has(toNumber(figure)));
}
