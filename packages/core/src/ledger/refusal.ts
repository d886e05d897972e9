import { WatchError } from "../error.ts";
import { escapeProse } from "../markdown/inline.ts";
import { formatTime, type Instant } from "../time.ts";
import type { Objection } from "./admission.ts";
import type { DraftBasics } from "./draft.ts";

/** A line that was not written. It comes back whole, so that nothing is lost. */
export class Refusal extends WatchError {
  /** The answer, or the change, that would let it in. */
  readonly remedy: string;

  constructor(
    { code, reason, remedy }: Objection,
    readonly line: DraftBasics,
    /** `"plan"`, `"memory"`, a destination of the rule set, or `"dropped"`. */
    readonly destination: string,
  ) {
    super(code, `${reason} ${remedy}`.trim());
    this.remedy = remedy;
  }
}

/** Where a refused line goes: `"plan"`, `"memory"`, a destination of the rule set, or `"dropped"`. */
export function destinationOf(about: string | undefined): string {
  return about === "instrument" ? "memory" : (about ?? "dropped");
}

/** Adds a refused line to the text of `plan.md` or `memory.md`, unless it is there already. */
export function withSentLine(
  text: string | undefined,
  destination: string,
  line: { key: string; text: string },
  now: Instant,
): string {
  const notes = text || `# For the ${destination}\n<!-- watch-notes format: 1 -->\n\n`;
  const bullet = `- \`${line.key}\` ${escapeProse(line.text)} (`;
  return notes.includes(bullet) ? notes : `${notes.replace(/[^\n]$/, "$&\n")}${bullet}${formatTime(now)})\n`;
}
