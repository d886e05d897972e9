import { formatDuration } from "@watch/core";
import { count, DAY, HOUR, MINUTE } from "@watch/core/internal";
import { MAX_BRIEF_BYTES } from "./brief.ts";
import { block, type Finding, warn } from "./finding.ts";

/** What is known of Claude Code's scheduler. A fact that is left out is not checked. */
export interface CronFacts {
  /** The interval, in milliseconds. */
  readonly every?: number | undefined;
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** How many tasks are scheduled already. */
  readonly tasks?: number | undefined;
  readonly claudeIsLink?: boolean | undefined;
  /** The size of the project's `.claude/loop.md`, if there is one. */
  readonly projectLoopBytes?: number | undefined;
  /** The size of the user's. */
  readonly userLoopBytes?: number | undefined;
  /** What each fire will say. */
  readonly prompt?: string | undefined;
  /** The skills marked `disable-model-invocation`. */
  readonly manualSkills?: readonly string[] | undefined;
}

const MAX_TASKS = 50;
const EXPIRY = 7 * DAY;
/** These ship with the host, so no folder lists them. */
const BUNDLED_MANUAL = ["verify", "code-review", "clear", "compact"];

/** The cron expression that fires at even gaps of `ms`. There is none for `7m` or `90m`. */
export function cronFormOf(ms: number): string | undefined {
  const divides = (unit: number, whole: number) => ms > 0 && ms % unit === 0 && whole % ms === 0;
  const step = (unit: number) => (ms === unit ? "*" : `*/${ms / unit}`);
  if (ms === 7 * DAY) return "0 0 * * 0";
  if (ms === DAY) return "0 0 * * *";
  if (divides(HOUR, DAY)) return `0 ${step(HOUR)} * * *`;
  return divides(MINUTE, HOUR) ? `${step(MINUTE)} * * * *` : undefined;
}

/** Finds the ways in which a task on the host's scheduler would look fine and do nothing. */
export function cronPreflight(facts: CronFacts): Finding[] {
  const { every, env = {}, tasks = 0, projectLoopBytes, userLoopBytes } = facts;
  const findings: Finding[] = [];
  if (!/^(?:|0|false|no|off)$/i.test(env.CLAUDE_CODE_DISABLE_CRON?.trim() ?? "")) {
    findings.push(block("cron-disabled", "CLAUDE_CODE_DISABLE_CRON switches the scheduler off. Unset it."));
  }
  if (every !== undefined && cronFormOf(every) === undefined) {
    const message = `Cron cannot fire evenly every ${formatDuration(every)}. Use ${nearestEven(every)}.`;
    findings.push(block("cron-uneven", message));
  }
  if (tasks >= MAX_TASKS) {
    const message = `The scheduler has ${count(tasks, "task")}, and its cap is ${MAX_TASKS}. Delete one.`;
    findings.push(block("cron-task-cap", message));
  }
  if (facts.claudeIsLink) {
    const message = ".claude is a symbolic link, which the scheduler may refuse. Make it a real folder.";
    findings.push(block("claude-symlink", message));
  }
  const bytes = projectLoopBytes ?? userLoopBytes ?? 0;
  if (bytes > MAX_BRIEF_BYTES) {
    const file = projectLoopBytes === undefined ? "~/.claude/loop.md" : ".claude/loop.md";
    const message = `${file} has ${count(bytes, "byte")}, and the host cuts it at 25,000. Shorten it.`;
    findings.push(block("loop-too-large", message));
  }
  if (projectLoopBytes !== undefined && userLoopBytes !== undefined) {
    const message = ".claude/loop.md hides ~/.claude/loop.md in this project. Copy in what you need of it.";
    findings.push(warn("loop-shadowed", message));
  }
  for (const skill of undeliverable(facts)) {
    const advice = "Write its steps into the prompt, or name a skill that the model may invoke.";
    findings.push(block("skill-as-text", `A scheduled fire delivers /${skill} as plain text. ${advice}`));
  }
  const expiry = `A recurring task expires without notice, on some versions after ${formatDuration(EXPIRY)}.`;
  return [...findings, warn("cron-expires", `${expiry} Schedule it again before then, or use a watcher.`)];
}

function nearestEven(every: number): string {
  const minutes = Array.from({ length: DAY / MINUTE }, (_, index) => (index + 1) * MINUTE);
  const even = [...minutes.filter(cronFormOf), 7 * DAY];
  return [even.findLast((ms) => ms < every), even.find((ms) => ms > every)]
    .flatMap((ms) => (ms === undefined ? [] : [formatDuration(ms)]))
    .join(" or ");
}

function undeliverable({ prompt = "", manualSkills = [] }: CronFacts): string[] {
  const words = prompt.split(/[\s`"'(),]+/).map((word) => word.replace(/[.:;!?]$/, ""));
  return [...new Set([...BUNDLED_MANUAL, ...manualSkills])].filter((skill) => words.includes(`/${skill}`));
}
