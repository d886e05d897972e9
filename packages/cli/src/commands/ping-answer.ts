import { userInfo } from "node:os";
import { WatchError } from "@watch/core";
import type { Command } from "commander";
import { acknowledge, answer } from "../operations/ping.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

type Flags = SharedFlags & { by?: string };

export function declareAnswering(ping: Command): void {
  ping
    .command("answer")
    .summary("answer an ask")
    .description(
      "Answer an ask, which wakes the watch. It exits 1 if the ask is closed, answered or expired.",
    )
    .argument("<name>", "the watch")
    .argument("<id>", "the ping's id, so that a late answer never lands on a newer ask")
    .option("--option <option>", "one of the ask's options")
    .option("--text <text>", "an answer in words")
    .option("--by <who>", "who answers (default: your user name)")
    .addHelpText("after", example("watchctl ping answer deploy deploy-mjm8w2ps-1 --option yes"))
    .action(async (name: string, id: string, flags: Flags & { option?: string; text?: string }) => {
      const { option, text, by = userName() } = flags;
      if (option === undefined && text === undefined)
        throw new WatchError("usage", "Say what the answer is: add --option or --text.");
      const answered = await answer(openProject(flags), name, { id, option, text, by });
      await show(flags, answered, () => `Answered ${id}.`);
    });

  ping
    .command("ack")
    .summary("stop a ping's reminders")
    .description("Acknowledge a ping. It stays open, and an ask can still be answered.")
    .argument("<name>", "the watch")
    .argument("<ping>", "the ping's id or key")
    .option("--by <who>", "who acknowledges (default: your user name)")
    .addHelpText("after", example("watchctl ping ack deploy failed"))
    .action(async (name: string, ping: string, flags: Flags) => {
      const done = await acknowledge(openProject(flags), name, { ping, by: flags.by ?? userName() });
      await show(flags, done, () => `Acknowledged ${ping}.`);
    });
}

/** A container may run under a user id that has no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    throw new WatchError("usage", "This user has no name. Say who you are with --by.");
  }
}
