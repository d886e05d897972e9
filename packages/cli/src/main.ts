import { codeOf, hideCredentials, toWatchError } from "@watch/core/internal";
import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { exitStatusOf, REFUSED, USAGE } from "./terminal/exit-status.ts";
import { addSharedFlags, type SharedFlags } from "./terminal/flags.ts";
import { warn } from "./terminal/output.ts";

/** Each command's module declares it. Only the one that is run is loaded. */
const COMMANDS: Record<string, () => Promise<{ declare(program: Command): void }>> = {
  arm: () => import("./commands/arm.ts"),
  preflight: () => import("./commands/preflight.ts"),
  run: () => import("./commands/run.ts"),
  trigger: () => import("./commands/trigger.ts"),
  push: () => import("./commands/push.ts"),
  listen: () => import("./commands/listen.ts"),
  watch: () => import("./commands/watch.ts"),
  until: () => import("./commands/until.ts"),
  status: () => import("./commands/status.ts"),
  report: () => import("./commands/report.ts"),
  measure: () => import("./commands/measure.ts"),
  page: () => import("./commands/page.ts"),
  pass: () => import("./commands/pass.ts"),
  ping: () => import("./commands/ping.ts"),
  intervene: () => import("./commands/intervene.ts"),
  guard: () => import("./commands/guard.ts"),
  proposal: () => import("./commands/proposal.ts"),
  improve: () => import("./commands/improve.ts"),
  rest: () => import("./commands/rest.ts"),
  disarm: () => import("./commands/disarm.ts"),
  move: () => import("./commands/move.ts"),
  fleet: () => import("./commands/fleet.ts"),
  ledger: () => import("./commands/ledger.ts"),
  replay: () => import("./commands/replay.ts"),
  choose: () => import("./commands/choose.ts"),
  brief: () => import("./commands/brief.ts"),
  hook: () => import("./commands/hook.ts"),
  mcp: () => import("./commands/mcp.ts"),
};

const EXAMPLE = `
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
  const loads = Object.entries(COMMANDS).filter(([name]) => name === only || !Object.hasOwn(COMMANDS, only));
  for (const [, load] of loads) (await load()).declare(program);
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
