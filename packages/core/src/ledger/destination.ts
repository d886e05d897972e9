import { escapeProse } from "../markdown/inline.ts";
import { formatTime, type Instant } from "../time.ts";

/** Where a refused line goes: `"plan"`, `"memory"`, a destination of the rule set, or `"dropped"`. */
export function destinationOf(about: string | undefined): string {
  return about === "instrument" ? "memory" : (about ?? "dropped");
}

/** The text of a default home, `plan.md` or `memory.md`, with a line added. One that is there already is not. */
export function withSentLine(
  text: string | undefined,
  destination: string,
  line: { key: string; text: string },
  now: Instant,
): string {
  const home = text || `# For the ${destination}\n<!-- watch-notes format: 1 -->\n\n`;
  const bullet = `- \`${line.key}\` ${escapeProse(line.text)} (`;
  return home.includes(bullet) ? home : `${home.replace(/[^\n]$/, "$&\n")}${bullet}${formatTime(now)})\n`;
}
