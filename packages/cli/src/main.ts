import { codeOf, hideCredentials, toWatchError } from "@watch/core/internal";
import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { exitStatusOf, REFUSED, USAGE } from "./terminal/exit-status.ts";
import { addSharedFlags, type SharedFlags } from "./terminal/flags.ts";
import { warn } from "./terminal/output.ts";

type Entry = [summary: string, load: () => Promise<{ declare(program: Command): void }>];

/** The commands by task, as `--help` lists them. Each one's module declares it, and only the one that is run is loaded. */
const GROUPS: Record<string, Record<string, Entry>> = {
  Everyday: {
    init: ["write a runbook in TypeScript, and its test", () => import("./commands/init.ts")],
    arm: ["set up a watch from flags, or reopen one", () => import("./commands/arm.ts")],
    run: ["run watches, and print a line for each piece of news", () => import("./commands/run.ts")],
    status: ["say whether each watch is alive, and what it sees", () => import("./commands/status.ts")],
    report: ["say what happened while you were away", () => import("./commands/report.ts")],
    ping: ["list, answer or send messages to the operator", () => import("./commands/ping.ts")],
    disarm: ["stop a watch for good", () => import("./commands/disarm.ts")],
  },
  "Look or wait, with no runbook": {
    until: ["wait until something is true, then exit", () => import("./commands/until.ts")],
    watch: ["sample something for a while, then sum up", () => import("./commands/watch.ts")],
    preflight: ["try a command or a URL before you watch it", () => import("./commands/preflight.ts")],
    choose: ["say which way of waiting fits your need", () => import("./commands/choose.ts")],
  },
  "Act within the rules": {
    ledger: ["read or edit a watch's notes and prohibitions", () => import("./commands/ledger.ts")],
    intervene: [
      "run an action or a command, unless it is forbidden",
      () => import("./commands/intervene.ts"),
    ],
    guard: ["say whether a shell command is forbidden", () => import("./commands/guard.ts")],
  },
  "Feed a watch": {
    trigger: ["have a watch read its checks now", () => import("./commands/trigger.ts")],
    push: ["send an event to a watch", () => import("./commands/push.ts")],
    listen: ["receive webhooks, and answers from chats and links", () => import("./commands/listen.ts")],
  },
  "Work with an agent": {
    pass: ["begin or end an agent's handling of a watch's news", () => import("./commands/pass.ts")],
    mcp: ["serve the watches to a model, over MCP", () => import("./commands/mcp.ts")],
    hook: ["tell a new Claude Code context what is forbidden", () => import("./commands/hook.ts")],
    brief: ["write a prompt for an agent host's scheduler", () => import("./commands/brief.ts")],
  },
  "Review and improve": {
    page: ["print a runbook as Markdown", () => import("./commands/page.ts")],
    replay: ["count the wakes that settings would give on a history", () => import("./commands/replay.ts")],
    measure: ["say how well an agent does, from its records", () => import("./commands/measure.ts")],
    improve: ["mark an agent's reply as one to learn from", () => import("./commands/improve.ts")],
    proposal: ["list, review, promote or decline proposed changes", () => import("./commands/proposal.ts")],
    rest: ["set a goal or a threshold aside", () => import("./commands/rest.ts")],
  },
  "Run on several machines": {
    fleet: ["share watches among many machines", () => import("./commands/fleet.ts")],
    move: ["move a watch to another store", () => import("./commands/move.ts")],
  },
};

const EXAMPLE = `
A watch is one named loop, and its runbook is the file in watches/ that defines it.

Example:
  watchctl arm deploy --probe 'cat deploy.state' --every 30s
  watchctl run

Exit status: 0 success, 1 a refusal or a bad verdict, 2 wrong usage or unreadable input.`;

/** The command line, with only the command named `only` where that is one. */
export async function createProgram(only = ""): Promise<Command> {
  const program = new Command("watchctl")
    .description("Keep an eye on something for days, and wake only for news.")
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage and an example.")
    .addHelpText("after", EXAMPLE)
    .configureOutput({ outputError: (text) => warn(withoutSecrets(text).trimEnd()) })
    .exitOverride();
  const all = Object.entries(GROUPS).flatMap(([group, commands]) =>
    Object.entries(commands).map(([name, [summary, load]]) => ({ group, name, summary, load })),
  );
  const named = all.filter(({ name }) => name === only);
  for (const { group, summary, load } of named.length > 0 ? named : all) {
    (await load()).declare(program);
    program.commands.at(-1)?.summary(summary).helpGroup(`${group}:`);
  }
  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's flags, and an example");
  addSharedFlags(program);
  return program;
}

/** Commander quotes what it was given, and a misspelt flag may have any secret after its `=`. */
function withoutSecrets(complaint: string): string {
  return hideCredentials(complaint.replace(/(unknown (?:option|command) '[^=:']*)[=:].*'/s, "$1'"));
}

/** Runs one command line, and gives its exit status. */
export async function main(args: readonly string[]): Promise<number> {
  // A reader that has gone away, such as `head`, is seen by whoever is waiting on a write.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  let program: Command | undefined;
  try {
    program = await createProgram(args[0]);
    await program.parseAsync(args, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : USAGE;
    if (codeOf(thrown) === "EPIPE") return REFUSED;
    const error = toWatchError(thrown);
    warn(`error: ${hideCredentials(error.message)}`);
    return exitStatusOf(error);
  } finally {
    await program?.opts<SharedFlags>().database?.close();
  }
}
