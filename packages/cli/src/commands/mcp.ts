import { projectDir } from "@watch/runtime/node/internal";
import type { Command } from "commander";
import { relay, relayedWire } from "../mcp/relay.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { interruption } from "../terminal/signals.ts";

export function declare(program: Command): void {
  program
    .command("mcp")
    .description("Serve the Model Context Protocol on stdin and stdout, until stdin closes.")
    .option("--allow-commands", "let the model run commands of its own, and read outside the project")
    .addHelpText("after", example("watchctl mcp --dir ~/shop", "watchctl mcp --allow-commands"))
    .action(async (flags: SharedFlags & { allowCommands?: boolean }) => {
      const stopping = interruption();
      const wire = relayedWire();
      if (!wire) {
        process.exitCode = await relay(stopping.signal);
        return;
      }
      // Claude Code names the project in a variable, and promises nothing about the current folder.
      const dir = flags.dir ?? projectDir(process.env.CLAUDE_PROJECT_DIR || undefined);
      const project = openProject({ ...flags, dir });
      // The SDK is slow to import, and `--help` declares every command.
      const { serve } = await import("../mcp/stdio.ts");
      await serve(project, wire, { allowCommands: flags.allowCommands ?? false, stopping });
    });
}
