import { quote } from "../text.ts";
import type { Instant } from "../time.ts";
import { isBuiltIn } from "./classes.ts";
import type { Fault, Ledger } from "./ledger.ts";
import { evidenceOf, type Line } from "./line.ts";
import { positioned } from "./positions.ts";

export interface LintFinding extends Fault {
  /** The line of the file, from 1. */
  line: number;
  key?: string;
}

/** Spellings that are read as a field of the writer's own, and so would silently do nothing. */
const NEAR_MISSES: [RegExp, string][] = [
  [/^(when|if|during|condition|wh[il]+e)$/i, "while"],
  [/^(forb[a-z]*|prohibits?|blocks?)$/i, "forbids"],
];

/** What is wrong in a ledger, each with its line number and its fix. Give `conditions` to check that each cited one exists. */
export function lintLedger(
  ledger: Ledger,
  now: Instant,
  { conditions }: { conditions?: readonly string[] | undefined } = {},
): LintFinding[] {
  const findings: LintFinding[] = [];
  for (const { line, faults = [], lineNumber } of positioned(ledger)) {
    for (const fault of [...faults, ...(line ? doubtsAbout(line, +now, conditions) : [])]) {
      findings.push({ line: lineNumber, ...(line && { key: line.key }), ...fault });
    }
  }
  return findings;
}

function* doubtsAbout(line: Line, now: number, conditions: readonly string[] | undefined): Generator<Fault> {
  if (Date.parse(evidenceOf(line) ?? "") > now) {
    yield {
      code: "future-evidence",
      message: "Its evidence is in the future. Give the time that it was seen, with its zone.",
    };
  }
  if (line.kind !== "standing") return;
  if (line.while !== undefined && conditions && !conditions.includes(line.while)) {
    const effect = line.exempt ? "it always binds" : "it is never followed";
    yield {
      code: "unknown-condition",
      message: `The runbook has no condition ${quote(line.while)}, so ${effect}. Add the condition, or correct its name.`,
    };
  }
  for (const name of isBuiltIn(line.class) ? Object.keys(line.fields) : []) {
    const meant = NEAR_MISSES.find(([spelling]) => spelling.test(name))?.[1];
    if (meant)
      yield {
        code: "misspelt-field",
        message: `The field ${quote(name)} has no effect. If you meant "${meant}", write that.`,
      };
  }
}
