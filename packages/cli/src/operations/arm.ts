import { join, relative } from "node:path";
import { orThrow, WatchError } from "@watch/core";
import { armWatch } from "@watch/runtime";
import type { JsonRunbook } from "@watch/runtime/node";
import { runbookFromJson } from "@watch/runtime/node/internal";
import { armInstance } from "./arm-instance.ts";
import { refuseCredentials } from "./credentials.ts";
import { type Examined, examine, isBlocked } from "./preflight.ts";
import { findTemplate, loadNamed, type Project, runbookFile } from "./project.ts";
import { sinkFindings } from "./sinks.ts";
import { writeWhole } from "./write-whole.ts";

export interface ArmInput {
  name: string;
  /** Without it, the runbook that is there is armed. */
  definition?: JsonRunbook | undefined;
  /** For an instance of a template, as they were typed. */
  params?: Record<string, string> | undefined;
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
  { name, definition, params, force }: ArmInput,
  signal?: AbortSignal,
): Promise<Armed> {
  const existing = runbookFile(project, name);
  const template = existing ? undefined : await findTemplate(project, name);
  if (template && definition)
    throw new WatchError(
      "usage",
      `${name} would be an instance of the template ${template.name}. Give it --param and no probe flag, or choose another name.`,
    );
  if (template) {
    const runbook = relative(project.dir, runbookFile(project, template.name) ?? "");
    return { ...(await armInstance(project, template, { name, params, force }, signal)), runbook };
  }
  if (params)
    throw new WatchError(
      "usage",
      `--param is for an instance of a template, and ${name} is not one. For repo.acme, watches/repo.watch.ts must export the template.`,
    );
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
  if (json) writeWhole(file, `${JSON.stringify(json, null, 2)}\n`);
  orThrow(await armWatch(runbook, project));
  return { armed: true, ...examined, runbook: shown };
}
