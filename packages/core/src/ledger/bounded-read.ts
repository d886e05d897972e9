import { escapeText } from "../markdown/inline.ts";
import { READ_PROTOCOL } from "../markdown/layout.ts";
import { writeLine } from "../markdown/write-line.ts";
import { byteLength, clip, exceedsBytes, printable } from "../text.ts";
import { formatAge, type Instant } from "../time.ts";
import { headingFor } from "./classes.ts";
import type { Ledger } from "./ledger.ts";
import { copyLine, evidenceOf, isExempt, type Line } from "./line.ts";
import { type Position, positioned } from "./positions.ts";

export type ReadLine = Line & Position & { age: string | null };

export interface LedgerRead {
  /** Markdown for a reader with little room. It is always within `maxBytes`. */
  text: string;
  /** The lines in `text`, those that stop damage first. */
  lines: ReadLine[];
  /** The keys of the lines left out. */
  omitted: string[];
  /** `false` if an exempt line was left out. */
  safeToAct: boolean;
}

const UNSAFE = "UNSAFE TO ACT: not every line that binds fits here. Read the whole ledger first.\n";

/** Reads as much of a ledger as fits: the protocol and the exempt lines first, cutting only between lines. */
export function boundedRead(
  ledger: Ledger,
  now: Instant,
  { maxBytes = Number.POSITIVE_INFINITY } = {},
): LedgerRead {
  const all = inReadingOrder(ledger, now);
  const head = `# Ledger: ${escapeText(ledger.name)}\n${protocolOf(ledger)}\n`;
  const parts: string[] = [];
  let used = byteLength(head);
  for (const [index, line] of all.entries()) {
    const part = (sameGroup(all[index - 1], line) ? "" : `\n## ${groupOf(line)}\n`) + withAge(line);
    if (used + byteLength(part) > maxBytes) break;
    parts.push(part);
    used += byteLength(part);
  }

  // The closing note, which counts the lines left out, needs room too, and grows as more are dropped to fit it.
  let note = noteOn(all.slice(parts.length));
  while (parts.length > 0 && used + byteLength(note) > maxBytes) {
    used -= byteLength(parts.pop() ?? "");
    note = noteOn(all.slice(parts.length));
  }
  const left = all.slice(parts.length);
  const safeToAct = !left.some(isExempt);
  const fullestFirst = [head + parts.join("") + note, note, safeToAct ? "" : "UNSAFE TO ACT\n"];
  return {
    text: fullestFirst.find((text) => !exceedsBytes(text, maxBytes)) ?? "",
    lines: all.slice(0, parts.length),
    omitted: left.map(({ key }) => key),
    safeToAct,
  };
}

function inReadingOrder(ledger: Ledger, now: Instant): ReadLine[] {
  const lines: ReadLine[] = [];
  for (const { line, lineNumber, offset } of positioned(ledger)) {
    if (!line) continue;
    const evidence = evidenceOf(line);
    lines.push({
      ...copyLine(line),
      lineNumber,
      offset,
      age: evidence && formatAge(Date.parse(evidence), now),
    });
  }
  return lines.sort((a, b) => rank(a) - rank(b));
}

function rank(line: Line): number {
  if (line.kind !== "standing") return line.kind === "situational" ? 4 : 5;
  return line.class === "prohibition" ? 0 : line.class === "trap" ? 1 : line.exempt ? 2 : 3;
}

/** The file's own protocol, which its keeper may have added to. */
function protocolOf({ sections }: Ledger): string {
  const blocks = sections.find(({ place }) => place?.kind === "protocol")?.blocks ?? [];
  return (
    printable(
      blocks
        .map(({ raw }) => raw.trimEnd())
        .join("\n")
        .trim(),
    ) || READ_PROTOCOL
  );
}

const groupOf = (line: Line) =>
  line.kind === "record" ? "Pass records" : `${headingFor(line.kindName ?? line.kind)}: ${line.class}`;
const sameGroup = (before: Line | undefined, line: Line) =>
  before !== undefined && groupOf(before) === groupOf(line);

function withAge(line: ReadLine): string {
  return writeLine(
    line.kind === "standing"
      ? line
      : { ...line, evidence: line.evidence ? `${line.evidence} (${line.age})` : "unknown" },
  );
}

function noteOn(left: readonly Line[]): string {
  if (left.length === 0) return "";
  const counts = new Map<string, number>();
  for (const line of left) counts.set(line.class, (counts.get(line.class) ?? 0) + 1);
  const list = [...counts].map(([name, amount]) => `${amount} ${name}`).join(", ");
  return `\n${left.some(isExempt) ? UNSAFE : ""}Lines left out: ${clip(list, 500)}.\n`;
}
