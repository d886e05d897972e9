import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { WatchError } from "@watch/core";
import { orThrow } from "@watch/core/internal";
import { armWatch } from "@watch/runtime";
import { type JsonRunbook, runbookFromJson } from "@watch/runtime/node";
import { refuseCredentials } from "./credentials.ts";
import { type Examined, examine, isBlocked } from "./preflight.ts";
import { loadNamed, type Project, runbookFile } from "./project.ts";
import { sinkFindings } from "./sinks.ts";

export interface ArmInput {
  name: string;
  /** Without it, the runbook that is there is armed. */
  definition?: JsonRunbook | undefined;
  /** Skips the preflight. */
  force?: boolean | undefined;
}

export interface Armed extends Examined {
  armed: boolean;
  runbook: string;
}

/** Runs the preflight, writes a runbook and arms it. After a block, nothing is written. */
export async function arm(
  project: Project,
  { name, definition, force }: ArmInput,
  signal?: AbortSignal,
): Promise<Armed> {
  const existing = runbookFile(project, name);
  const file = existing ?? join(project.dir, "watches", `${name}.watch.json`);
  const shown = relative(project.dir, file);
  if (definition && !file.endsWith(".json")) {
    throw new WatchError(
      "usage",
      `${name} is defined in ${shown}. Edit that file, and arm it with no probe flag.`,
    );
  }
  if (!definition && !existing) {
    throw new WatchError(
      "usage",
      `${name} has no runbook yet, so say what to watch: add --probe, --url, --file or --log.`,
    );
  }
  if (definition) refuseCredentials(definition);
  const json = definition && { format: 1, name, ...definition };
  const runbook = json
    ? await runbookFromJson(json, name, project.dir)
    : await loadNamed(project, file, name);

  const examined = force
    ? { findings: sinkFindings(runbook), states: {} }
    : await examine(project, runbook, { name, definition, signal });
  if (isBlocked(examined)) return { armed: false, ...examined, runbook: shown };
  if (json) writeRunbook(file, json);
  orThrow(await armWatch(runbook, project));
  return { armed: true, ...examined, runbook: shown };
}

function writeRunbook(file: string, json: object): void {
  const aside = `${file}.${process.pid}.new`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(aside, `${JSON.stringify(json, null, 2)}\n`, { mode: 0o600 });
  renameSync(aside, file);
}
