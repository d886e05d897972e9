import { byteLength, printable } from "@watch/core/internal";
import type { Command } from "commander";
import { ledgerPrompt, showLedger } from "../operations/ledger.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags, wholeNumber } from "../terminal/flags.ts";
import { print, show, warn } from "../terminal/output.ts";

export function declareShow(ledger: Command): void {
  ledger
    .command("show")
    .summary("read the ledger, exempt lines first")
    .description("Read the ledger, exempt lines first. It exits 1 if one of those does not fit.")
    .argument("<name>", "the watch")
    .option("--max-bytes <n>", "show only the lines whose Markdown fits in this many bytes", wholeNumber)
    .addHelpText("after", example("watchctl ledger show deploy --max-bytes 8000"))
    .action(async (name: string, flags: SharedFlags & { maxBytes?: number }) => {
      const { maxBytes = Number.POSITIVE_INFINITY } = flags;
      const { markdown, ...shown } = await showLedger(openProject(flags), name, { maxBytes });
      if (!shown.safeToAct) exitWith(REFUSED);
      if (flags.json) return print(JSON.stringify(shown));
      const text = printable(markdown.trimEnd());
      if (text !== "" && byteLength(text) < maxBytes) return print(text);
      warn(
        `${shown.safeToAct ? "" : "UNSAFE TO ACT: "}Nothing fits in ${maxBytes} bytes. Raise --max-bytes.`,
      );
    });
}

export function declarePrompt(ledger: Command): void {
  ledger
    .command("prompt")
    .summary("print the prompt for a later wake")
    .description("Print the prompt to arm for a later wake: the prohibitions, and where the ledger is.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger prompt deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await ledgerPrompt(openProject(flags), name), ({ prompt }) => prompt);
    });
}
