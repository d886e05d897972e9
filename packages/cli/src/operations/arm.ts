import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { WatchError } from "@watch/core";
import { orThrow } from "@watch/core/internal";
import { poll } from "@watch/probe";
import { armWatch, type Runbook } from "@watch/runtime";
import { type JsonRunbook, runbookFromJson } from "@watch/runtime/node";
import { loadNamed, type Project, runbookFile } from "./project.ts";

export interface Armed {
  armed: boolean;
  findings: never[];
  runbook: string;
  /** What each check gave. */
  states: Record<string, string>;
}

/** Writes a runbook and arms it. With no `definition`, it arms the runbook that is there. */
export async function arm(
  project: Project,
  name: string,
  definition: JsonRunbook | undefined,
  force: boolean,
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
      `${name} has no runbook yet, so say what to watch: add --probe CMD or --url URL.`,
    );
  }
  const json = definition && { format: 1, name, ...definition };
  const runbook = json
    ? await runbookFromJson(json, name, project.dir)
    : await loadNamed(project, file, name);

  const states = force ? {} : await statesOf(runbook, project.dir);
  if (json) writeRunbook(file, json);
  orThrow(await armWatch(runbook, project));
  return { armed: true, findings: [], runbook: shown, states };
}

async function statesOf({ checks }: Runbook, dir: string): Promise<Record<string, string>> {
  const states: Record<string, string> = {};
  for (const [name, probe] of Object.entries(checks)) {
    const reading = await poll(probe, { dir });
    states[name] = reading.measured ? reading.text : `cannot measure: ${reading.error}`;
  }
  return states;
}

function writeRunbook(file: string, json: object): void {
  const aside = `${file}.${process.pid}.new`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(aside, `${JSON.stringify(json, null, 2)}\n`, { mode: 0o600 });
  renameSync(aside, file);
}
