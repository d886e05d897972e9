import { printable } from "@watch/core/internal";
import type { Command } from "commander";
import { exportText, importFile } from "../operations/ledger.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { print, show } from "../terminal/output.ts";

const EXAMPLE = example(
  "watchctl ledger export deploy > ledger.md",
  "watchctl ledger import deploy ledger.md --by operator",
);

export function declareExport(ledger: Command): void {
  ledger
    .command("export")
    .summary("print the ledger's exact text, to edit by hand")
    .description(
      "Print the ledger's exact text. The store notes what was exported, so that an import can tell what is new.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", EXAMPLE)
    .action(async (name: string, flags: SharedFlags) => {
      const text = await exportText(openProject(flags), name);
      if (flags.json) return print(JSON.stringify({ text }));
      const { stdout } = process;
      await new Promise<void>((resolve, reject) => {
        stdout.write(stdout.isTTY ? printable(text) : text, (error) => (error ? reject(error) : resolve()));
      });
    });
}

export function declareImport(ledger: Command): void {
  ledger
    .command("import")
    .summary("replace the ledger with an edited export")
    .description(
      "Replace the ledger, and retire the lines that the file removes or rewrites. It exits 1 if that would undo a change made since the export.",
    )
    .argument("<name>", "the watch")
    .argument("<file>", "the edited export")
    .requiredOption("--by <who>", "on whose word")
    .addHelpText("after", EXAMPLE)
    .action(async (name: string, file: string, flags: SharedFlags & { by: string }) => {
      const result = await importFile(openProject(flags), name, { file, by: flags.by });
      await show(
        flags,
        result,
        ({ retired }) =>
          `Imported the ledger of ${name}.${retired.length > 0 ? ` Retired: ${retired.join(", ")}.` : ""}`,
      );
    });
}
