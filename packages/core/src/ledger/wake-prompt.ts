import { repeatsTerm } from "../markdown/patterns.ts";
import { oneLine } from "../text.ts";
import { type Ledger, linesOf } from "./ledger.ts";
import { MAX_LINE_BYTES, type StandingLine } from "./line.ts";

/**
 * The prompt to arm for a later wake: the prohibitions, and where the ledger is. It takes no other
 * text, because a situation would be stale when it fired, and a pass with nothing to contradict it would obey it.
 */
export function wakePrompt(ledger: Ledger, { path }: { path: string }): string {
  const riders = linesOf(ledger).flatMap((line) =>
    line.kind === "standing" && line.inWakePrompt ? [bullet(line)] : [],
  );
  return [
    `Resume the watch "${oneLine(ledger.name, 200)}". Read its ledger before you act: ${oneLine(path, 4096)}`,
    ...(riders.length === 0
      ? ["It has no prohibitions."]
      : ["These stand. One with a condition binds unless you measure that condition false:", ...riders]),
  ].join("\n");
}

function bullet(line: StandingLine): string {
  const { key, text, fields, forbids, commands, unless, notes = [], while: condition } = line;
  const details = [
    ...(condition === undefined ? [] : [`while: ${condition}`]),
    ...(forbids.length === 0 ? [] : [`forbids: ${forbids.join(", ")}`]),
    ...(commands ? [`commands: ${commands.join(", ")}`] : []),
    ...(unless ? [`unless: ${unless}`] : []),
    ...Object.entries(fields)
      .filter(([name, value]) => !repeatsTerm(line, name, value))
      .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`),
    ...notes,
  ];
  return oneLine(
    `- [${key}] ${text}${details.length > 0 ? ` (${details.join("; ")})` : ""}`,
    8 * MAX_LINE_BYTES,
  );
}
