import { checkPattern } from "../guard/pattern.ts";
import { isProhibition } from "../markdown/strays.ts";
import { prohibitionsAgainst } from "../pass/binding.ts";
import { quote } from "../text.ts";
import type { Instant } from "../time.ts";
import { isBuiltIn } from "./classes.ts";
import type { Fault, Ledger } from "./ledger.ts";
import { evidenceOf, type Line, type StandingLine } from "./line.ts";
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
/** The same for a line that is there to refuse something. On any other, these are likely a program's own. */
const NEAR_TERMS: [RegExp, string][] = [
  [/^(comm?[ae]nds?|cmds?|patterns?)$/i, "commands: PATTERN"],
  [/^(unl[es]+|except|approv[a-z]*|(needs|requires)[-_]?approval)$/i, "unless: approved"],
];

type Actions = Readonly<Record<string, { subjects?: readonly string[] | undefined }>>;

/**
 * What is wrong in a ledger, each with its line number and its fix. Give the runbook's `conditions` to check that
 * each cited one exists, and its `actions` to check that each `forbids` names one.
 */
export function lintLedger(
  ledger: Ledger,
  now: Instant,
  { conditions, actions }: { conditions?: readonly string[] | undefined; actions?: Actions | undefined } = {},
): LintFinding[] {
  const findings: LintFinding[] = [];
  for (const { line, faults = [], lineNumber } of positioned(ledger)) {
    const doubts = line ? doubtsAbout(line, +now, conditions) : [];
    for (const fault of [
      ...faults,
      ...doubts,
      ...(line?.kind === "standing" ? idleParts(line, actions) : []),
    ]) {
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

/** The parts of a line that look as if they refuse something, and do not. */
function* idleParts(line: StandingLine, actions: Actions | undefined): Generator<Fault> {
  for (const checked of (line.commands ?? []).map(checkPattern)) {
    if (checked.isErr()) yield { code: "bad-pattern", message: checked.error.message };
  }
  for (const name of unmatchedForbids(line, actions)) {
    yield {
      code: "unknown-action",
      message: `It forbids ${quote(name)}, which is none of the runbook's actions or their subjects. Use one of: ${Object.keys(actions ?? {}).join(", ")}.`,
    };
  }
  const prohibition = isProhibition(line.class);
  const refuses = prohibition || (isBuiltIn(line.class) && line.forbids.length > 0);
  for (const [name, value] of Object.entries(refuses ? line.fields : {})) {
    const meant = NEAR_TERMS.find(([spelling]) => spelling.test(name))?.[1];
    if (!meant || (meant.startsWith("commands") ? line.commands : line.unless)) continue;
    // Under its right name on a prohibition, a value that does not bind was put there as a field on purpose.
    const deliberate =
      name === "commands" ? value !== "" : name === "unless" && !/^ap+rov/i.test(String(value));
    if (prohibition && (deliberate || value === "approved") && /^(commands|unless)$/.test(name)) continue;
    yield {
      code: "misspelt-field",
      message: `The field ${quote(name)} has no effect. If you meant "${prohibition ? "" : "forbids "}${meant}", write that.`,
    };
  }
}

/**
 * The entries of a line's `forbids` that can refuse nothing, because the runbook declares its actions and they name
 * none of those, none of their subjects and no host's tool.
 */
export function unmatchedForbids(line: StandingLine, actions: Actions = {}): string[] {
  const declared = Object.entries(actions);
  if (declared.length === 0) return [];
  return line.forbids.filter((name) => {
    if (/^\W*tool:/i.test(name)) return false;
    const alone = [{ ...line, forbids: [name], while: undefined }];
    return !declared.some(([action, { subjects }]) =>
      [undefined, ...(subjects ?? [])].some(
        (subject) => prohibitionsAgainst(alone, { action, subject }).length > 0,
      ),
    );
  });
}
