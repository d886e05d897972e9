import { WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import { usdSchema } from "@watch/measure/internal";
import type { PassEnding } from "@watch/runtime";
import { type Command, InvalidArgumentError, Option } from "commander";
import { begin, type Ended, end } from "../operations/pass.ts";
import { openProject } from "../operations/project.ts";
import { duration, example, pairs, repeated, type SharedFlags } from "../terminal/flags.ts";
import { nextSteps } from "../terminal/next-steps.ts";
import { show } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleShower } from "../terminal/trouble.ts";

interface EndFlags extends SharedFlags, Omit<PassEnding, "spend" | "traps" | "lesson"> {
  trap?: Record<string, string>;
  lesson?: string;
  lessonFor?: "system" | "agent";
  spend?: string;
  model?: string;
}

export function declare(program: Command): void {
  const pass = program
    .command("pass")
    .description("Begin a pass, act on what it shows, and end it. Until it ends, its wake is not told.")
    .addHelpText("after", example("watchctl pass begin deploy", "watchctl pass end deploy --board active"));

  pass
    .command("begin")
    .summary("take a fresh board, and print the brief")
    .description("Poll, measure what the standing lines cite, and take a lease on the watch.")
    .argument("<name>", "the watch")
    .option("--force", "take over another agent's pass")
    .addHelpText("after", example("watchctl pass begin deploy --json"))
    .action(async (name: string, flags: SharedFlags & { force?: boolean }) => {
      const { signal } = interruption();
      const begun = await begin(openProject(flags), name, flags, { signal, listen: troubleShower });
      await show(flags, begun, () => [begun.brief, "", ...nextSteps(name, begun)].join("\n"));
    });

  pass
    .command("end")
    .summary("mark the wake told, and plan the next")
    .description("Write the ledger, mark the wake told and ensure the next one. It exits 1 with no lease.")
    .argument("<name>", "the watch")
    .addOption(
      new Option("--board <pace>", "an active board wakes again before the heartbeat").choices([
        "static",
        "active",
      ]),
    )
    .option("--token <token>", "from pass begin; refuses if another has taken this pass over")
    .option("--quiet", "there was nothing to do")
    .option("--follow-up <duration>", "wake again after this long", duration)
    .option("--resolve <key>", "close the ping of a problem that has cleared; repeatable", repeated)
    .option("--trap <key=text>", "record a dead end, such as a fix that did not work; repeatable", pairs)
    .option("--lesson <text>", "on the wake after an action: what it meant, for the pass record")
    .addOption(
      new Option("--lesson-for <who>", "with --lesson: which of the two should change").choices([
        "system",
        "agent",
      ]),
    )
    .option("--spend <usd>", "what the pass cost, in dollars", dollars)
    .option("--model <name>", "with --spend: the model that it was spent on (default: unknown)")
    .addHelpText(
      "after",
      example(
        "watchctl pass end deploy --follow-up 10m",
        "watchctl pass end deploy --resolve failed --lesson 'The runner was full.'",
        "watchctl pass end deploy --spend 0.04",
      ),
    )
    .action(async (name: string, flags: EndFlags) => {
      const { spend: usd, model, trap: traps, lesson: meant, lessonFor } = flags;
      if (usd === undefined && model !== undefined)
        throw new WatchError("usage", "--model says what the spend was on. Add --spend USD.");
      if (meant === undefined && lessonFor !== undefined)
        throw new WatchError("usage", "--lesson-for sorts a lesson. Add --lesson TEXT.");
      const lesson = meant === undefined ? undefined : { meant, for: lessonFor };
      const ending = { ...flags, traps, lesson, spend: usd === undefined ? undefined : { usd, model } };
      await show(flags, await end(openProject(flags), name, ending, { listen: troubleShower }), endedInWords);
    });
}

function dollars(text: string): string {
  const { data } = usdSchema.safeParse(text.replace(/^\s*\$/, ""));
  if (data === undefined)
    throw new InvalidArgumentError("Give an amount in dollars from 0 up, such as 0.04.");
  return data;
}

function endedInWords({ quiet, nextWake, notOpen = [] }: Ended): string {
  return [
    quiet ? "Ended a quiet pass." : "Ended the pass.",
    ...notOpen.map((key) => `No ping was open with the key ${quote(key)}.`),
    nextWake ? `The next is at ${nextWake}, unless news comes first.` : "The watch has ended.",
  ].join(" ");
}
