import * as z from "zod/mini";

/** Exit codes or HTTP statuses: `200`, `"2xx,304"`, `"0-2"`, or a list of those. */
export type Expect = number | string | readonly (number | string)[];

export interface Expected {
  accepts(code: number): boolean;
  /** For a message, as in `2xx, 304`. */
  readonly text: string;
}

const FORMS = 'Give codes, classes or ranges, as in 0, "0,1", "200-204" or "2xx,304"';
const code = z.union([z.number(), z.string()]);

/** Checks an `expect` option, and turns it into the test that it describes. */
export const expectSchema = z.pipe(
  z.union([code, z.array(code)], `is not a list of codes. ${FORMS}`),
  z.transform((given, { issues }): Expected => {
    const terms = [given]
      .flat()
      .join(",")
      .replace(/\s+/g, " ")
      .replace(/ ?- ?/g, "-")
      .split(/[ ,]/)
      .filter(Boolean);
    const ranges = terms.flatMap(rangeOf);
    const wrong = terms.find((term) => rangeOf(term).length === 0);
    if (wrong !== undefined || terms.length === 0) {
      const fault = wrong === undefined ? "is empty" : `has ${JSON.stringify(wrong)}, which names no code`;
      issues.push({ code: "custom", input: given, message: `${fault}. ${FORMS}` });
    }
    return {
      accepts: (code) => ranges.some(({ from, to }) => from <= code && code <= to),
      text: terms.join(", "),
    };
  }),
);

function rangeOf(term: string): { from: number; to: number }[] {
  const span = term.replace(/^([1-5])xx$/i, (_, digit) => `${digit}00-${digit}99`);
  const [, from, to = from] = /^(\d{1,3})(?:-(\d{1,3}))?$/.exec(span) ?? [];
  return Number(from) <= Number(to) ? [{ from: Number(from), to: Number(to) }] : [];
}
