import { WatchError } from "@watch/core";
import { usdSchema } from "@watch/measure/internal";
import type { PassEnding } from "@watch/runtime";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Begun, begin, type Ended, end } from "../operations/pass.ts";
import { openProject } from "../operations/project.ts";
import { duration, example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleShower } from "../terminal/trouble.ts";

interface EndFlags extends SharedFlags, Omit<PassEnding, "spend"> {
  spend?: string;
  model?: string;
}

export function declare(program: Command): void {
  const pass = program
    .command("pass")
    .summary("run a pass as an agent that acts itself")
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
      await show(flags, begun, () => begunInWords(name, begun));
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
    .option("--spend <usd>", "what the pass cost, in dollars", dollars)
    .option("--model <name>", "with --spend: the model that it was spent on (default: unknown)")
    .addHelpText(
      "after",
      example("watchctl pass end deploy --follow-up 10m", "watchctl pass end deploy --spend 0.04"),
    )
    .action(async (name: string, flags: EndFlags) => {
      const { spend: usd, model } = flags;
      if (usd === undefined && model !== undefined)
        throw new WatchError("usage", "--model says what the spend was on. Add --spend USD.");
      const ending = { ...flags, spend: usd === undefined ? undefined : { usd, model } };
      await show(flags, await end(openProject(flags), name, ending, { listen: troubleShower }), endedInWords);
    });
}

function dollars(text: string): string {
  const { data } = usdSchema.safeParse(text.replace(/^\s*\$/, ""));
  if (data === undefined)
    throw new InvalidArgumentError("Give an amount in dollars from 0 up, such as 0.04.");
  return data;
}

function begunInWords(name: string, { brief, actions, leaseUntil, token }: Begun): string {
  const intervene = `watchctl intervene ${name} --token ${token} --action`;
  const usages = actions.map(({ name: action, subjects, takesInput }) =>
    [
      `Run ${action} with: ${intervene} ${action}`,
      subjects && "--subject SUBJECT",
      takesInput && "--input JSON",
    ]
      .filter(Boolean)
      .join(" "),
  );
  return [
    brief,
    "",
    ...(usages.length > 0 ? usages : [`Act with: ${intervene} NAME -- COMMAND`]),
    `End by ${leaseUntil} with: watchctl pass end ${name} --token ${token}`,
  ].join("\n");
}

function endedInWords({ told, quiet, nextWake }: Ended): string {
  return [
    quiet ? "Ended a quiet pass." : "Ended the pass.",
    told && `Wake ${told} is told.`,
    nextWake ? `The next pass is at ${nextWake}, unless news comes first.` : "The watch has ended.",
  ]
    .filter(Boolean)
    .join(" ");
}
