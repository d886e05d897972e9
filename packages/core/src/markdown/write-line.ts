import type { Line, StandingLine } from "../ledger/line.ts";
import { splitField, writeList, writeValue } from "./fields.ts";
import { escapeCode, escapeProse, escapeText } from "./inline.ts";
import { repeatsTerm, type Terms, writeInert, writeTerms } from "./patterns.ts";
import { isProhibition } from "./strays.ts";

/** A line as a bullet, with its fields nested under it. `bullet` keeps a rewritten line in its list. */
export function writeLine(line: Line, newline = "\n", bullet = "- "): string {
  const fields = Object.entries(line.fields).map(([name, value]) => {
    const inert = line.kind === "standing" && isProhibition(line.class) && !repeatsTerm(line, name, value);
    return `${name}: ${inert ? writeInert(name, value) : writeValue(value)}`;
  });
  const nested = [...fields, ...reservedFields(line), ...(line.notes ?? []).map(writeNote)];
  const indent = bullet.replace(/\S/g, " ");
  const marker = /[*+]/.exec(bullet)?.[0] ?? "-";
  return [
    `${bullet}\`${line.key}\` ${escapeProse(line.text)}`,
    ...nested.map((row) => `${indent}${marker} ${row}`),
  ]
    .map((row) => row.trimEnd() + newline)
    .join("");
}

/** Escaped, so that a path is not read back as a shorter path followed by a hash. */
function writePath(path: string): string {
  return escapeCode(path).replace(/\)$/, "\\)");
}

/** Escaped, so that a note is not read back as a field, a ledger line or a horizontal rule. */
function writeNote(note: string): string {
  const written = note.startsWith("`") ? escapeText(note) : escapeProse(note);
  return splitField(written) ? written.replace(":", "&#58;") : written.replace(/^-/, "\\-");
}

/** The terms that none of the line's fields says already. */
function unsaidTerms(line: StandingLine): Terms {
  const said = Object.entries(isProhibition(line.class) ? line.fields : {})
    .filter(([name, value]) => repeatsTerm(line, name, value))
    .map(([name]) => name.toLowerCase());
  return {
    commands: said.includes("commands") ? undefined : line.commands,
    unless: said.includes("unless") ? undefined : line.unless,
  };
}

function reservedFields(line: Line): string[] {
  const rows: string[] = [];
  if (line.kind === "standing") {
    const { cites } = line;
    if (line.while !== undefined) rows.push(`while: ${escapeText(line.while)}`);
    if (line.forbids.length > 0) rows.push(`forbids: ${writeList(line.forbids)}`);
    rows.push(...writeTerms(unsaidTerms(line), isProhibition(line.class)));
    if (cites) rows.push(`cites: ${writePath(cites.path)}${cites.hash ? ` (xxh64 ${cites.hash})` : ""}`);
    if (line.source !== undefined) rows.push(`source: ${escapeText(line.source)}`);
    return rows;
  }
  if (line.evidence !== null) rows.push(`evidence: ${line.evidence}`);
  if (line.kind === "situational" && line.rederive !== null)
    rows.push(`re-derive: ${escapeCode(line.rederive)}`);
  return rows;
}
