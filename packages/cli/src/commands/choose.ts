import { orThrow } from "@watch/core";
import { chooseMechanism, type MechanismChoice } from "@watch/probe";
import { NEEDS } from "@watch/probe/internal";
import type { Command } from "commander";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { section, show, table } from "../terminal/output.ts";

type Choice = { need: string } & MechanismChoice;

const choose = (need: string): Choice => ({ need, ...orThrow(chooseMechanism(need)) });

export function declare(program: Command): void {
  program
    .command("choose")
    .description("Pick a mechanism from what makes the next tick worth running. With no need, list them all.")
    .argument("[need]", NEEDS.join(", "))
    .addHelpText("after", example("watchctl choose finish"))
    .action((need: string | undefined, flags: SharedFlags) =>
      need === undefined
        ? show(flags, { choices: NEEDS.map(choose) }, asTable)
        : show(flags, choose(need), inWords),
    );
}

function asTable(all: { choices: Choice[] }): string {
  const rows = all.choices.map(({ need, mechanism, reason }) => [need, mechanism, reason]);
  return table([["NEED", "MECHANISM", "WHY"], ...rows]);
}

function inWords({ mechanism, reason, rejected }: Choice): string {
  const others = rejected.map((other) => `${other.mechanism}: ${other.reason}`);
  return [`${mechanism}: ${reason}`, ...section("Not:", others)].join("\n");
}
