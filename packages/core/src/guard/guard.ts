import type { Line, StandingLine } from "../ledger/line.ts";
import { binds, type Conditions, nearMisses, plainName, prohibitionsAgainst } from "../pass/binding.ts";
import { oneLine, quote } from "../text.ts";
import { fitOf, holds, locate, type Roots } from "./match.ts";
import { patternWords } from "./pattern.ts";
import { INCIDENTAL } from "./programs.ts";
import { baseName, isUnknown, NO_FOLDER, resolvePath, type Shell, type ShellCommand } from "./shell.ts";

/** What is about to be done. Every part that is given is judged. */
export interface Call {
  /** Set when the call comes through `intervene`. */
  action?: string | undefined;
  subject?: string | undefined;
  /** What it would run, from `parseShell` in `@watch/core/shell`. */
  shell?: Shell | undefined;
  /** The name of a host's tool. */
  tool?: string | undefined;
}

interface DeclaredAction {
  subjects?: readonly string[] | undefined;
  /** Patterns of the commands that amount to it. */
  commands?: readonly string[] | undefined;
  /** Its own command, parsed. */
  shell?: Shell | undefined;
  /** It has an approval or a limit, which its `commands` would get round. */
  guarded?: boolean | undefined;
}

/** One watch's rules. */
export interface Policy {
  watch: string;
  /** `null` if they cannot be known, and then nothing is allowed. */
  lines: readonly Line[] | null;
  /** A condition that is not given binds. */
  conditions?: Conditions | undefined;
  actions?: Readonly<Record<string, DeclaredAction>> | undefined;
  /** Where the patterns' relative paths start. By default, where the shell text starts. */
  dir?: string | undefined;
}

export interface Verdict {
  decision: "allow" | "deny" | "ask";
  /** `needs-approval` means that a yes is all that is missing. */
  code: "allowed" | "prohibition" | "needs-approval" | "unclear" | "declared-action" | "unknown-prohibitions";
  /** The line's key, or the declared action's name. */
  by: string | null;
  /** Names the line, and says what to do instead. */
  reason: string;
  /** Every binding line that objects, whatever the code. */
  lines: readonly StandingLine[];
  /** Names that come close to a forbidden one. */
  warnings: readonly string[];
}

/** The gravest first. */
const CODES = ["prohibition", "declared-action", "unclear", "needs-approval"] as const;

interface Objection {
  code: (typeof CODES)[number];
  by: string;
  reason: string;
  line?: StandingLine;
}

interface Match {
  command: ShellCommand;
  certain: boolean;
}

/**
 * Judges a call against a watch's prohibitions and declared actions. It stops mistakes, and is not a sandbox.
 *
 * @example guard({ shell: parseShell("sudo rm -rf data") }, { watch: "db", lines: linesOf(ledger) }).decision
 */
export function guard(call: Call, policy: Policy): Verdict {
  if (policy.lines === null) {
    const reason = `The prohibitions of ${policy.watch} cannot be read, so this may be forbidden. Repair its ledger, or ask the operator.`;
    return { decision: "ask", code: "unknown-prohibitions", by: null, reason, lines: [], warnings: [] };
  }
  const binding = policy.lines
    .filter((line) => line.kind === "standing")
    .filter((line) => binds(line, policy.conditions ?? {}));
  const named = call.action === undefined ? call.tool : [call.action, call.subject ?? ""].join(" ").trim();
  const objections = [
    ...prohibitionsAgainst(binding, call, policy.conditions).map((line) =>
      objectionOf(line, oneLine(named ?? "It"), true),
    ),
    ...(call.shell ? objectionsToShell(call.shell, call, binding, policy) : []),
  ].sort((a, b) => CODES.indexOf(a.code) - CODES.indexOf(b.code));

  const lines = [...new Set(objections.flatMap(({ line }) => line ?? []))];
  const warnings = nearMisses(binding, call.action ?? "")
    .filter(({ line }) => !lines.includes(line))
    .map(
      ({ line, name }) =>
        `${quote(call.action ?? "")} is close to ${quote(name)}, which ${line.key} forbids: ${line.text}`,
    );
  const [gravest] = objections;
  if (!gravest)
    return { decision: "allow", code: "allowed", by: null, reason: "Nothing forbids it.", lines, warnings };
  const { code, by, reason } = gravest;
  const decision = code === "prohibition" || code === "declared-action" ? "deny" : "ask";
  return { decision, code, by, reason, lines, warnings };
}

function objectionOf(line: StandingLine, what: string, certain: boolean): Objection {
  const rule = `${line.key}: ${line.text.replace(/(?<![.!?])$/, ".")}`;
  const object = (code: Objection["code"], reason: string) => ({ code, reason, by: line.key, line });
  if (line.unless === "approved")
    return object(
      "needs-approval",
      `${what} needs the operator's approval under ${rule} Ask through intervene, and wait for a yes.`,
    );
  return certain
    ? object(
        "prohibition",
        `${what} is forbidden by ${rule} Do not do it another way; ask the operator if it is needed.`,
      )
    : object(
        "unclear",
        `${what} may do what is forbidden by ${rule} Write out exactly what it runs and on what, or ask the operator.`,
      );
}

const shown = ({ command }: Match) => quote(command.words.join(" ").replaceAll("·", " "));

function objectionsToShell(
  shell: Shell,
  call: Call,
  binding: readonly StandingLine[],
  policy: Policy,
): Objection[] {
  const project = resolvePath(NO_FOLDER, policy.dir ?? shell.cwd);
  const roots: Roots = { project, pattern: project, home: shell.home };
  const commands = shell.commands.filter(({ via }) => !via?.includes(policy.watch));
  const matching = (patterns: readonly string[] = []) =>
    patterns.flatMap((pattern) => matchesOf(patternWords(pattern), commands, roots));

  const objections = binding.flatMap((line) => {
    const match = surest(matching(line.commands));
    return match ? [objectionOf(line, shown(match), match.certain)] : [];
  });
  for (const [name, action] of Object.entries(policy.actions ?? {})) {
    const itself = action.shell ? ownCommandIn(action.shell, shell, commands, roots) : [];
    const alike = matching(action.commands);
    const isIntervening = call.action !== undefined && plainName(call.action) === plainName(name);
    const subjects = isIntervening && call.subject !== undefined ? [call.subject] : action.subjects;
    for (const line of binding) {
      const match = surest(forbiddenAmong([...itself, ...alike], line, name, subjects, policy.conditions));
      if (match)
        objections.push(objectionOf(line, `${shown(match)}, which amounts to ${name},`, match.certain));
    }
    const direct = isIntervening ? undefined : surest([...itself, ...(action.guarded ? alike : [])]);
    if (!direct) continue;
    const subject = action.subjects?.find((one) => holds(direct.command.words.join(" "), one)) ?? "SUBJECT";
    const instead = `watchctl intervene ${policy.watch} --action ${name}${action.subjects ? ` --subject ${subject}` : ""}`;
    objections.push({
      code: direct.certain ? "declared-action" : "unclear",
      by: name,
      reason: `${shown(direct)} ${direct.certain ? "is" : "may be"} the declared action ${name}. Run it as: ${instead}`,
    });
  }
  return objections;
}

function matchesOf(pattern: readonly string[], commands: readonly ShellCommand[], roots: Roots): Match[] {
  return commands.flatMap((command) => {
    const fit = fitOf(pattern, command, roots);
    return fit === "no" ? [] : [{ command, certain: fit === "yes" }];
  });
}

const surest = (matches: readonly Match[]) => matches.find(({ certain }) => certain) ?? matches[0];

/** A line may forbid an action on some subjects only. A command that names none of the declared subjects is then in doubt. */
function forbiddenAmong(
  matches: readonly Match[],
  line: StandingLine,
  action: string,
  subjects: readonly string[] | undefined,
  conditions: Conditions | undefined,
): readonly Match[] {
  const forbids = (subject?: string) =>
    prohibitionsAgainst([line], { action, subject }, conditions).length > 0;
  if (matches.length === 0 || line.forbids.length === 0) return [];
  if (forbids()) return matches;
  const forbidden = subjects?.filter(forbids);
  return matches.flatMap((match) => {
    const words = match.command.words.slice(1);
    if (!subjects || !forbidden)
      return words.some((word) => forbids(word) || forbids(baseName(word))) ? [match] : [];
    const isNamed = (subject: string) => holds(words.join(" "), subject);
    if (forbidden.some(isNamed)) return [match];
    return forbidden.length > 0 && !subjects.some(isNamed) ? [{ ...match, certain: false }] : [];
  });
}

/** An action's command is typed when all of its steps are. One step alone, such as a status check, is not the action. */
function ownCommandIn(
  declared: Shell,
  shell: Shell,
  commands: readonly ShellCommand[],
  roots: Roots,
): Match[] {
  const all = declared.commands.filter(({ wraps, words }) => !wraps && !isUnknown(baseName(words[0] ?? "")));
  const telling = all.filter(({ words }) => !INCIDENTAL.has(words[0] ?? ""));
  const written = new Set(shell.writes.map((path) => locate(roots, path)));
  const writesAlike = declared.writes.every((path) => isUnknown(path) || written.has(locate(roots, path)));
  if (telling.length === 0 && !writesAlike) return [];
  const steps = (telling.length > 0 ? telling : all).map(({ words, cwd }) => {
    const pattern = words.map((word) => word.replace(/‹[^›]*›/g, "*").replace(NO_FOLDER, roots.project));
    // A bare `make` is not `make lint`, but a script is itself whatever it is given.
    const isBare = words.length === 1 && !/[./]/.test(words[0] ?? "");
    const candidates = isBare ? commands.filter((command) => command.words.length === 1) : commands;
    const from = { ...roots, pattern: locate(roots, cwd) };
    return matchesOf(pattern, candidates, from).filter(({ certain }) => certain);
  });
  return steps.every((matches) => matches.length > 0) ? steps.flat() : [];
}
