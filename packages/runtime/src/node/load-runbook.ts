import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { WatchError } from "@watch/core";
import { toResult, toWatchError } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { isRunbook } from "../model/define-watch.ts";
import type { Runbook } from "../model/runbook.ts";
import { isTemplate, type Template } from "../model/template.ts";
import { ifThere } from "./files.ts";
import { importModule } from "./import-module.ts";
import { projectDir } from "./project-dir.ts";

const RUNBOOK_FILE = /^(.+)\.watch\.(?:[cm]?[jt]s|json)$/;

/** The runbook files in `DIR/watches`, by the name of their watch. None is loaded. */
export function findRunbooks(dir: string): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const file of ifThere(() => readdirSync(join(dir, "watches")).sort()) ?? []) {
    const name = RUNBOOK_FILE.exec(file)?.[1];
    if (name !== undefined) found.set(name, [...(found.get(name) ?? []), join(dir, "watches", file)]);
  }
  return found;
}

/** Loads a `.ts`, `.js` or `.json` runbook. A module's code is run, so load only what you trust. */
export function loadRunbook(file: string, options?: { dir?: string }): Promise<Result<Runbook, WatchError>>;
/** With `templates`, a module may export a template instead. */
export function loadRunbook(
  file: string,
  options: { dir?: string; templates: true },
): Promise<Result<Runbook | Template, WatchError>>;
export async function loadRunbook(
  file: string,
  { dir = projectDir(dirname(file)), templates = false } = {},
): Promise<Result<Runbook | Template, WatchError>> {
  const loaded = await toResult(() => load(resolve(file), dir, templates));
  return loaded.mapErr((error) => new WatchError("bad-runbook", `${file}: ${toWatchError(error).message}`));
}

async function load(path: string, dir: string, templates: boolean): Promise<Runbook | Template> {
  if (!existsSync(path)) throw new Error("There is no such file. Check the path.");
  // Read first, so that an edit made during the load counts as newer.
  const savedAt = statSync(path).ctimeMs;
  if (path.endsWith(".json")) {
    const [{ readJsonFile }, { runbookFromJson }] = await Promise.all([
      import("./json-file.ts"),
      import("./json-runbook.ts"),
    ]);
    const name = basename(path).replace(/(\.watch)?\.json$/, "");
    return { ...(await runbookFromJson(readJsonFile(path), name, dir)), savedAt };
  }
  const exported = (await importModule(path)).default;
  if (isRunbook(exported)) return { ...exported, savedAt };
  if (templates && isTemplate(exported))
    return { ...exported, instance: (id, params) => ({ ...exported.instance(id, params), savedAt }) };
  throw new Error("Its default export is not a runbook. Write `export default defineWatch({ … })`.");
}
