import { basename } from "node:path";
import { type Conditions, guard, type Shell, type Verdict } from "@watch/core";
import { clip, formatTime, hideCredentials, oneLine, toResult } from "@watch/core/internal";
import { parseShell } from "@watch/core/shell";
import type { JournalLine } from "@watch/runtime";
import { JOURNAL } from "@watch/runtime/internal";
import type { HostCall, Ruling } from "./call.ts";
import { onlyReadsOrRepairs } from "./reading.ts";
import { tamperingWith } from "./tampering.ts";
import { type GuardedWatch, guardedWatches, type Place, readWatch } from "./watches.ts";

const ALLOWED: Ruling = { decision: "allow", by: null, reason: "Nothing forbids it." };

export const UNGUARDED: Ruling = { ...ALLOWED, reason: "No watch is armed here, so nothing was checked." };

/** A host runs the call if its hook takes too long, so the work is bounded. Quoted text is one word. */
const MAX_WORDS = 5000;
const TOO_LONG: Ruling = {
  decision: "ask",
  by: null,
  reason: `Its commands have over ${MAX_WORDS} words, which is more than the guard judges. Split it up.`,
};

/** `code` is for the journal. A ruling without one needs no entry. */
type Objection = Ruling & { code?: string };

/** Judges a call against every armed watch, and journals the gravest objection. */
export async function judge(call: HostCall, place: Place): Promise<Ruling> {
  const watches = await upToDate(await guardedWatches(place, call.cwd));
  if (watches.length === 0) return UNGUARDED;
  const shell = call.command === undefined ? undefined : distinct(parse(call.command, call.cwd));
  const words = shell?.commands.reduce((sum, { words }) => sum + words.length, shell.writes.length) ?? 0;
  if (words > MAX_WORDS) return watches.some(hasRules) ? TOO_LONG : ALLOWED;
  const tampering = tamperingWith(call, shell);

  let asked: [GuardedWatch, Objection] | undefined;
  for (const watch of watches) {
    const objection = await prohibited(watch, call, shell);
    if (objection?.decision === "deny") return journaled(watch, objection, call);
    const doubt = objection ?? forOperator(watch, tampering(watch)) ?? unknown(watch, call, shell);
    if (doubt) asked ??= [watch, doubt];
  }
  return asked ? journaled(...asked, call) : ALLOWED;
}

/** Most calls need no child process, and so need not set up its schemas. */
const askRunbooks: typeof import("./child.ts").askRunbooks = async (watches, call) =>
  (await import("./child.ts")).askRunbooks(watches, call);

const parse = (text: string, cwd: string) => parseShell(text, { cwd, home: process.env.HOME });

function distinct(shell: Shell): Shell {
  const commands = new Map(shell.commands.map((command) => [JSON.stringify(command), command]));
  return { ...shell, commands: [...commands.values()] };
}

const hasRules = ({ prohibitions, actions, fault }: GuardedWatch) =>
  prohibitions.length > 0 || Object.keys(actions).length > 0 || fault !== undefined;

/** A prohibition binds from when it is saved, so a runbook that no process has taken up is loaded, once. */
async function upToDate(watches: readonly GuardedWatch[]): Promise<GuardedWatch[]> {
  const stale = watches.filter((watch) => watch.stale);
  const current = watches.filter((watch) => !watch.stale);
  const answers = stale.length === 0 ? [] : await askRunbooks(stale, {});
  for (const [at, watch] of stale.entries()) {
    const answer = answers[at];
    const failed = answer && "error" in answer;
    const read = failed
      ? { ...watch, fault: { in: "runbook", message: answer.error } as const }
      : await readWatch(watch);
    if (read) current.push(read);
  }
  return current;
}

async function prohibited(
  watch: GuardedWatch,
  call: HostCall,
  shell?: Shell,
): Promise<Objection | undefined> {
  const { name, project, prohibitions, worktrees } = watch;
  const verdictIn = (dir: string, conditions: Conditions = {}) =>
    guard(
      { shell, tool: call.tool },
      { watch: name, lines: prohibitions, conditions, actions: actionsOf(watch, dir, shell), dir },
    );
  const here = verdictIn(project.dir);
  // A path in a prohibition means the one in each worktree too. A condition is not measured for that, so it binds.
  const elsewhere = worktrees.map((dir) => verdictIn(dir));
  const isNew = ({ decision, lines }: Verdict) =>
    decision !== "allow" && (here.decision === "allow" || lines.some((line) => !here.lines.includes(line)));

  const conditions = here.lines.flatMap((line) => line.while ?? []);
  const settled = async () => {
    if (conditions.length === 0 || watch.runbooks.length === 0) return here;
    // What is denied whatever the conditions say is denied for that reason, and nothing need be measured.
    const regardless = verdictIn(project.dir, Object.fromEntries(conditions.map((one) => [one, false])));
    return regardless.decision === "deny" ? regardless : measured(watch, call, here);
  };
  const rulings = [await settled(), ...elsewhere.filter(isNew)];
  return (
    rulings.find(({ decision }) => decision === "deny") ?? rulings.find(({ decision }) => decision === "ask")
  );
}

/** To save time, an action's command is parsed only if it has the name of a program that the call runs. */
function actionsOf({ actions }: GuardedWatch, dir: string, typed?: Shell) {
  const parsed = Object.entries(actions).map(([name, { command = "", ...action }]) => {
    const isAlike = typed?.commands.some(({ words: [program = ""] }) => command.includes(basename(program)));
    return [name, { ...action, shell: isAlike ? parse(command, dir) : undefined }] as const;
  });
  return Object.fromEntries(parsed);
}

async function measured(
  watch: GuardedWatch,
  { command, tool, cwd }: HostCall,
  unmeasured: Verdict,
): Promise<Objection> {
  const [answer = { error: "" }] = watch.fault
    ? [{ error: watch.fault.message }]
    : await askRunbooks([watch], { command, tool, cwd });
  if (!("error" in answer)) return answer;
  const reason = `A condition of ${watch.name} could not be measured. ${oneLine(answer.error, 500)} If it holds: ${unmeasured.reason}`;
  return { decision: "ask", code: "unclear", by: unmeasured.by, reason };
}

function forOperator({ name }: GuardedWatch, deed: string | undefined): Objection | undefined {
  if (deed === undefined) return undefined;
  const reason = `This would ${deed} of the watch ${name}, which only the operator may do. Do not do it another way; tell them what you need, and why.`;
  return { decision: "ask", code: "operator-only", by: null, reason };
}

function unknown({ name, fault }: GuardedWatch, call: HostCall, shell?: Shell): Objection | undefined {
  if (!fault || onlyReadsOrRepairs(call, shell)) return undefined;
  const reason = `The prohibitions of ${name} cannot be known, so this may be forbidden. ${oneLine(hideCredentials(fault.message), 500)} Repair the ${fault.in}, or ask the operator. Reading and editing files still work.`;
  return { decision: "ask", by: null, reason };
}

async function journaled(
  { name, project }: GuardedWatch,
  objection: Objection,
  call: HostCall,
): Promise<Ruling> {
  const { decision, by, reason, code } = objection;
  if (code === undefined) return objection;
  const what = clip(hideCredentials(clip(call.command ?? call.tool ?? "", 2000)), 300);
  const at = formatTime(Date.now());
  const line: JournalLine = {
    event: "refused",
    wake: false,
    watch: name,
    at,
    what,
    code,
    reason: hideCredentials(reason),
  };
  const written = await toResult(() => project.store.append(name, JOURNAL, [JSON.stringify(line)]));
  return {
    decision,
    by,
    reason: written.isOk() ? reason : `${reason} This could not be journaled. ${written.error.message}`,
  };
}
