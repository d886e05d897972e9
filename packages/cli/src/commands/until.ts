import { formatDuration, orThrow, parseDuration, type Reading } from "@watch/core";
import { count, hideSecrets, oneLine, SECOND } from "@watch/core/internal";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { type UntilInput, type UntilResult, until } from "../operations/until.ts";
import { addCadenceFlags, type CadenceFlags, everyFrom } from "../terminal/cadence-flags.ts";
import { BLOCKED, exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, type SharedFlags, wholeNumber, zeroOrMore } from "../terminal/flags.ts";
import { show, statusLine } from "../terminal/output.ts";
import { addProbeFlags, type ProbeFlags, requireProbe } from "../terminal/probe-flags.ts";
import { interruption } from "../terminal/signals.ts";

type Flags = SharedFlags & ProbeFlags & CadenceFlags & Omit<UntilInput, "check" | "every">;

const EXIT_STATUS = { "predicate-holds": 0, "non-converged": REFUSED, blocked: BLOCKED };

export function declare(program: Command): void {
  addCadenceFlags(addProbeFlags(program.command("until")), "2s")
    .description(
      "Poll until a predicate holds. Exit 0 if it does, 1 for non-converged (as when --fails holds), 3 for blocked.",
    )
    .requiredOption("--holds <cel>", "the finish line, over text, json, exit, status and previous")
    .option("--fails <cel>", "a finish line that is a failure, which ends the wait with exit 1")
    .option("--deadline <duration>", "give up after this long", duration)
    .option("--max-polls <n>", "give up after this many polls", wholeNumber)
    .option("--tolerate <n>", "let this many failed reads in a row by (default: 0)", zeroOrMore)
    .option("--no-oscillation", "go on even if the state goes round in a cycle")
    .addHelpText(
      "after",
      example(`watchctl until --file deploy.state --holds 'text == "READY"' --deadline 10m`),
    )
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { holds, fails, deadline, maxPolls, tolerate, oscillation } = flags;
  const input = {
    check: requireProbe(flags),
    every: everyFrom(flags),
    holds,
    fails,
    deadline,
    maxPolls,
    tolerate,
    oscillation,
  };
  const project = openProject(flags);
  const { onPoll, end } = showProgress(input);
  const verdict = await until(project, input, { signal: interruption().signal, onPoll }).finally(end);
  exitWith(EXIT_STATUS[verdict.verdict]);
  await show(flags, verdict, inWords);
}

/** The time left is redrawn between polls, which may be minutes apart. */
function showProgress({ deadline, maxPolls }: UntilInput) {
  const line = statusLine();
  const endsAt = deadline === undefined ? undefined : performance.now() + orThrow(parseDuration(deadline));
  let last = "waiting for the first poll";
  const draw = () => {
    const seconds = endsAt && Math.max(0, Math.ceil((endsAt - performance.now()) / SECOND));
    line.set(seconds === undefined ? last : `${formatDuration(seconds * SECOND)} left, ${last}`);
  };
  const timer = setInterval(draw, SECOND);
  return {
    onPoll(reading: Reading, polls: number) {
      const state = reading.measured ? reading.text : `cannot measure: ${reading.error}`;
      last = `poll ${polls}${maxPolls ? ` of ${maxPolls}` : ""}: ${oneLine(hideSecrets(state.slice(0, 2000)), 200)}`;
      draw();
    },
    end() {
      clearInterval(timer);
      line.clear();
    },
  };
}

function inWords({ verdict, cause, reason, polls, state, line, stderr, warnings = [] }: UntilResult): string {
  return [
    `${verdict.toUpperCase()} after ${count(polls, "poll")}: ${reason}`,
    ...(line === undefined ? [] : [`Matching line: ${oneLine(line, 300)}`]),
    ...(state === null ? [] : [`Last state: ${oneLine(state, 300) || "(empty)"}`]),
    ...(stderr === undefined ? [] : [`Its stderr: ${oneLine(stderr, 2000)}`]),
    ...(cause === "unreadable"
      ? ["To wait through failed reads, as while a service starts, raise --tolerate."]
      : []),
    ...warnings.map((warning) => `Warning: ${oneLine(warning, 500)}`),
  ].join("\n");
}
