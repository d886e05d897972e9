import { orThrow, WatchError } from "@watch/core";
import { oneLine } from "@watch/core/internal";
import type { Proposal } from "@watch/measure";
import { declineProposal, listProposals, promoteProposal, reviewProposal } from "@watch/runtime/measuring";
import type { Command } from "commander";
import { openWatch } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { section, show } from "../terminal/output.ts";

const MAX_LINE = 500;

type Flags = SharedFlags & { by: string; reason?: string; note?: string; pass?: boolean; fail?: boolean };

export function declare(program: Command): void {
  const proposal = program
    .command("proposal")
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
      const proposals = orThrow(await listProposals(name, await openWatch(flags, name)));
      await show(
        flags,
        { proposals },
        () => proposals.flatMap(describe).join("\n") || "Nothing has been proposed.",
      );
    });

  deciding("promote", "Promote a draft that you own, once its reviewers have passed it.").action(
    async (name: string, id: string, flags: Flags) => {
      const promoted = await promoteProposal(name, id, { by: flags.by }, await openWatch(flags, name));
      await show(flags, orThrow(promoted), () => `Promoted ${id}.`);
    },
  );

  deciding("decline", "Decline a draft that you own. It is kept.")
    .option("--reason <text>", "why")
    .action(async (name: string, id: string, flags: Flags) => {
      const { by, reason } = flags;
      const declined = await declineProposal(name, id, { by, reason }, await openWatch(flags, name));
      await show(flags, orThrow(declined), () => `Declined ${id}.`);
    });

  deciding("review", "Pass or fail a draft that you review.", "security --pass")
    .option("--pass", "it may be promoted")
    .option("--fail", "it may not")
    .option("--note <text>", "why")
    .action(async (name: string, id: string, flags: Flags) => {
      const { by, note, pass: passed = false, fail = false } = flags;
      if (passed === fail) throw new WatchError("usage", "Give either --pass or --fail.");
      const reviewed = await reviewProposal(name, id, { by, passed, note }, await openWatch(flags, name));
      await show(flags, orThrow(reviewed), () => `${passed ? "Passed" : "Failed"} ${id}.`);
    });
}

function describe(proposal: Proposal): string[] {
  const { id, state, kind, agent, owner, proposedBy, marker, text, reviewers, reviews } = proposal;
  const words = reviewers.map((name) => {
    const given = reviews.find(({ reviewer }) => reviewer === name);
    const word = !given ? "awaited" : given.passed ? "passed" : "not passed";
    return oneLine(`${name}: ${word}${given?.note ? ` (${given.note})` : ""}`, MAX_LINE);
  });
  const title = `${id} ${state}: a ${kind} for ${agent}, owned by ${owner}, proposed by ${proposedBy} from ${marker}`;
  return section(oneLine(title, MAX_LINE), [...text.split("\n").map((line) => `> ${line}`), ...words]);
}
