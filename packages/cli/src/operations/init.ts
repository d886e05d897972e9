import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { orThrow, WatchError } from "@watch/core";
import { codeOf, messageOf } from "@watch/core/internal";
import { checkName } from "@watch/runtime/internal";
import { runbookText, testText } from "./init-files.ts";
import { findTemplate, type Project, runbookFile } from "./project.ts";

/** The files that were written, by their paths from the project's folder. */
export interface Written {
  runbook: string;
  test: string;
}

/** Writes a runbook and its test: both, or neither. */
export async function init(project: Project, name: string): Promise<Written> {
  const { dir } = project;
  orThrow(checkName(name));
  try {
    mkdirSync(join(dir, "watches"), { recursive: true });
  } catch (thrown) {
    throw unwritable(dir, thrown);
  }
  const existing = runbookFile(project, name);
  if (existing)
    throw new WatchError(
      "exists",
      `${name} already has a runbook, ${relative(dir, existing)}. Edit that file, or choose another name.`,
    );
  const template = await findTemplate(project, name);
  if (template)
    throw new WatchError(
      "usage",
      `${name} would be an instance of the template ${template.name}. Add it with \`watchctl arm ${name}\`, or choose another name.`,
    );

  const written = { runbook: `watches/${name}.watch.ts`, test: `watches/${name}.test.mjs` };
  // The runbook comes last, since a fleet worker may load it at once.
  createAll(dir, { [written.test]: testText(name), [written.runbook]: runbookText(name) });
  return written;
}

function createAll(dir: string, files: Record<string, string>): void {
  const created: string[] = [];
  try {
    for (const [file, text] of Object.entries(files)) {
      const handle = createNew(dir, file);
      created.push(file);
      try {
        writeFileSync(handle, text);
      } finally {
        closeSync(handle);
      }
    }
  } catch (thrown) {
    for (const file of created) rmSync(join(dir, file));
    throw thrown instanceof WatchError ? thrown : unwritable(dir, thrown);
  }
}

function unwritable(dir: string, cause: unknown): WatchError {
  return new WatchError(
    "bad-dir",
    `Nothing was written: ${messageOf(cause)}. Make ${join(dir, "watches")} a folder that you can write to.`,
  );
}

function createNew(dir: string, file: string): number {
  try {
    return openSync(join(dir, file), "wx");
  } catch (thrown) {
    if (codeOf(thrown) !== "EEXIST") throw thrown;
    throw new WatchError("exists", `${file} is already there. Move it away, or choose another name.`);
  }
}
