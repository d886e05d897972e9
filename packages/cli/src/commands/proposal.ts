import { WatchError } from "@watch/core";
import { oneLine } from "@watch/core/internal";
import type { Proposal } from "@watch/measure";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { decline, promote, proposals, review } from "../operations/proposal.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { section, show } from "../terminal/output.ts";

const MAX_LINE = 500;

type Flags = SharedFlags & { by: string; reason?: string; note?: string; pass?: boolean; fail?: boolean };

export function declare(program: Command): void {
  const proposal = program
    .command("proposal")
    .summary("list, review, promote or decline proposals")
    .description("A proposal of an operating state does nothing until its owner promotes it.")
    .addHelpText("after", example("watchctl proposal list support"));
  const deciding = (verb: string, description: string, flags = "") =>
    proposal
      .command(verb)
      .description(description)
      .argument("<name>", "the watch")
      .argument("<id>", "the proposal")
      .requiredOption("--by <who>", "who says so")
      .addHelpText("after", example(`watchctl proposal ${verb} support p1 --by ${flags || "support-lead"}`));

  proposal
    .command("list")
    .description("Show every proposal, oldest first.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl proposal list support"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(
        flags,
        await proposals(openProject(flags), name),
        (all) => all.proposals.flatMap(describe).join("\n") || "Nothing has been proposed.",
      );
    });

  deciding("promote", "Promote a draft that you own, once its reviewers have passed it.").action(
    async (name: string, id: string, flags: Flags) =>
      show(flags, await promote(openProject(flags), { name, id, by: flags.by }), () => `Promoted ${id}.`),
  );

  deciding("decline", "Decline a draft that you own. It is kept.")
    .option("--reason <text>", "why")
    .action(async (name: string, id: string, flags: Flags) =>
      show(flags, await decline(openProject(flags), { ...flags, name, id }), () => `Declined ${id}.`),
    );

  deciding("review", "Pass or fail a draft that you review.", "security --pass")
    .option("--pass", "it may be promoted")
    .option("--fail", "it may not")
    .option("--note <text>", "why")
    .action(async (name: string, id: string, flags: Flags) => {
      const passed = Boolean(flags.pass);
      if (passed === Boolean(flags.fail)) throw new WatchError("usage", "Give either --pass or --fail.");
      return show(
        flags,
        await review(openProject(flags), { ...flags, name, id, passed }),
        () => `${passed ? "Passed" : "Failed"} ${id}.`,
      );
    });
}

function describe({
  id,
  state,
  kind,
  agent,
  owner,
  proposedBy,
  marker,
  text,
  reviewers,
  reviews,
}: Proposal): string[] {
  const words = reviewers.map((name) => {
    const given = reviews.find(({ reviewer }) => reviewer === name);
    const word = !given ? "awaited" : given.passed ? "passed" : "not passed";
    return oneLine(`${name}: ${word}${given?.note ? ` (${given.note})` : ""}`, MAX_LINE);
  });
  const title = `${id} ${state}: a ${kind} for ${agent}, owned by ${owner}, proposed by ${proposedBy} from ${marker}`;
  return section(oneLine(title, MAX_LINE), [...text.split("\n").map((line) => `> ${line}`), ...words]);
}
