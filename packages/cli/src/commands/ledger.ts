import type { Command } from "commander";
import { example } from "../terminal/flags.ts";
import { declareAdd } from "./ledger-add.ts";
import { declareExport, declareImport } from "./ledger-exchange.ts";
import { declarePrompt, declareShow } from "./ledger-read.ts";
import { declareDistil, declareLint, declarePrune, declareRetire } from "./ledger-upkeep.ts";

export function declare(program: Command): void {
  const ledger = program
    .command("ledger")
    .summary("keep what a successor needs in order to resume")
    .description("Read and edit a watch's ledger. It needs no runbook, and is safe beside a running watch.")
    .addHelpText(
      "after",
      example(
        "watchctl ledger add deploy --class trap --key cache-warm --text 'Warming the cache does not help.'",
        "watchctl ledger show deploy",
      ),
    );
  declareAdd(ledger);
  declareShow(ledger);
  declareRetire(ledger);
  declarePrompt(ledger);
  declareExport(ledger);
  declareImport(ledger);
  declareLint(ledger);
  declarePrune(ledger);
  declareDistil(ledger);
}
