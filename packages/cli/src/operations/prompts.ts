import { isAbsolute } from "node:path";
import { orThrow, wakePrompt } from "@watch/core";
import { builtInRules, oneLine, toResult } from "@watch/core/internal";
import { readStoredLedger } from "@watch/runtime/internal";
import { ledgerPath } from "./ledger-read.ts";
import type { Project } from "./project.ts";
import type { Prompt } from "./prompts-fit.ts";
import { status } from "./status.ts";

/** The wake prompt of each watch that has not stopped for good. It loads no runbook and writes nothing. */
export async function armedPrompts(project: Project): Promise<Prompt[]> {
  const prompts: Prompt[] = [];
  for (const { name, health } of (await status(project)).watches) {
    if (health !== "ended" && health !== "disarmed") prompts.push(await promptOf(project, name));
  }
  return prompts;
}

async function promptOf({ store }: Project, watch: string): Promise<Prompt> {
  const home = { store, watch, rules: builtInRules };
  const path = ledgerPath(home);
  const loaded = await toResult(async () => orThrow(await readStoredLedger(home)));
  const where = oneLine(path, 4096);
  if (loaded.isErr()) {
    // The error is not shown, because it may quote the situation.
    const opening = `The ledger of the watch "${watch}" is damaged, so its prohibitions are unknown and acting on it is unsafe: ${where}\n\`watchctl ledger lint ${watch}\` says what is wrong.`;
    return { watch, opening, prohibitions: [], urgent: true };
  }
  if (!loaded.value.stored) {
    const opening = `The watch "${watch}" is armed, and has no ledger${isAbsolute(path) ? ` at ${where}` : ""}. Read its runbook in watches/ before you act.`;
    return { watch, opening, prohibitions: [], urgent: false };
  }
  const lines = wakePrompt({ ...loaded.value.ledger, name: watch }, { path }).split("\n");
  const prohibitions = lines.filter((line) => line.startsWith("- "));
  const opening = lines.filter((line) => !line.startsWith("- ")).join("\n");
  return { watch, opening, prohibitions, urgent: prohibitions.length > 0 };
}
