/** The most of a line that is shown before the end of the match, and after it. */
const BEFORE = 160;
const AFTER = 100;

/**
 * The first line of `text` that satisfies a pure predicate by itself, cut around the place where it does.
 * There is none if the predicate is about something else, such as the exit code, the JSON or an absence.
 */
export function decidingLine(text: string, predicate: (text: string) => unknown): string | undefined {
  const holds = (part: string) => {
    try {
      return predicate(part) === true;
    } catch {
      // A part of a text may be no number or JSON, and so is not the part that is sought.
      return false;
    }
  };
  if ((text.length <= BEFORE + AFTER && !text.includes("\n")) || holds("")) return undefined;

  // Bisects for the shortest start of the text that satisfies it.
  let [tooShort, enough] = [0, text.length];
  while (enough - tooShort > 1) {
    const middle = Math.floor((tooShort + enough) / 2);
    if (holds(text.slice(0, middle))) enough = middle;
    else tooShort = middle;
  }
  const start = text.lastIndexOf("\n", tooShort) + 1;
  const end = `${text}\n`.indexOf("\n", start);
  if (!holds(text.slice(start, end))) return undefined;
  const [from, to] = [Math.max(start, enough - BEFORE), Math.min(end, enough + AFTER)];
  const shown = text.slice(from, to).replace(/^\p{Cs}|\p{Cs}$/gu, "");
  return `${from > start ? "…" : ""}${shown}${to < end ? "…" : ""}`;
}
