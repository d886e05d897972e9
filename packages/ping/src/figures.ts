import type { EvidenceEntry } from "./message.ts";

/** A number that stands by itself or with a unit. One inside a name, a version, a date or a time is no figure. */
const FIGURE = /(?<![\p{L}\p{N}#_.,:/@-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d_]|[.,:/-]\d)/gu;
const ANY_NUMBER = /\d+(?:,\d{3})*(?:\.\d+)?/g;

const toNumber = (figure: string) => Number(figure.replaceAll(",", ""));

/** The figures in a text that no entry of its evidence carries. */
export function unsourcedFigures(text: string, evidence: readonly EvidenceEntry[]): string[] {
  const carried = new Set(
    evidence.flatMap(({ subject, value }) => `${subject} ${value}`.match(ANY_NUMBER) ?? []).map(toNumber),
  );
  return [...new Set(text.match(FIGURE) ?? [])].filter((figure) => !carried.has(toNumber(figure)));
}
