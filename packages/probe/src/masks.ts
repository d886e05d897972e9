import type { Mask } from "./shape-mask.ts";

const DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?`;
const OFFSET = String.raw`[+-]\d\d(?::?\d\d)?`;
const ZONE = `(?:UTC|[A-Z]{1,3}T|${OFFSET})`;
const UNIT = "(?:ns|us|µs|ms|(?:millisecond|second|sec|minute|min|hour|hr|day|week)s?|[smhd])";

/**
 * The forms that noise takes, longest first. Each reads the same to RegExp and to RE2, and every repeat
 * is bounded, which keeps even a backtracking engine linear.
 */
export const FORMS = {
  times: [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d[T ]${CLOCK}(?:Z|${OFFSET})?`,
    String.raw`\b(?:${DAY},? )?\d\d?[ /]${MONTH}[ /]\d{4}[ :]${CLOCK}(?: [AP]M)?(?: ${ZONE})?\b`,
    String.raw`\b(?:${DAY} )?${MONTH} {1,2}\d\d? ${CLOCK}(?: [AP]M)?(?:(?: ${ZONE})? \d{4})?\b`,
    String.raw`\b${CLOCK}(?: [AP]M)?\b`,
    String.raw`\b[12]\d{9}(?:\.\d{1,9}|\d{3}|\d{6}|\d{9})?\b`,
  ],
  durations: [String.raw`\b(?:\d{1,12}(?:\.\d{1,9})? ?${UNIT}){1,4}\b`],
  pids: [String.raw`\b(?:p?pid|P?PID|Pid)"?[ :=]{1,3}\d{1,10}\b`],
  uuids: [String.raw`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`],
} as const;

function readyMade(forms: readonly string[], replacement?: string): Mask {
  const source = forms.join("|");
  let compiled: RegExp | undefined;
  const pattern = () => (compiled ??= new RegExp(source, "g"));
  return {
    source,
    test: (text) => text.search(pattern()) >= 0,
    replaceAll: (text, by) => text.replace(pattern(), () => by),
    ...(replacement !== undefined && { replacement }),
  };
}

/**
 * Masks for the usual noise. None can hang.
 *
 * @example command("make test", { mask: [masks.colours, masks.durations] })
 */
export const masks = {
  /** Times of day, with their date if they have one, and Unix times. A date alone is kept. */
  times: readyMade(FORMS.times),
  /** A number with a unit of time: `12ms`, `1h30m`, `3 minutes`. */
  durations: readyMade(FORMS.durations),
  /** A labelled process id: `pid 12`, `PID=12`. */
  pids: readyMade(FORMS.pids),
  uuids: readyMade(FORMS.uuids),
  /** Terminal colours and cursor moves. They are removed, so put this mask first. */
  colours: readyMade([String.raw`\x1b\[[0-9;:?]{0,64}[A-Za-z]`], ""),
} as const;
