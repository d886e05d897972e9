import { readFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { orThrow, WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import type { Host, Runbook, Store, Template } from "@watch/runtime";
import { checkName, runbookFor } from "@watch/runtime/internal";
import { fileStore, loadRunbook, nodeHost } from "@watch/runtime/node";
import { findRunbooks, projectDir } from "@watch/runtime/node/internal";

/** What every operation works on: a folder with runbooks, and the store that keeps their state. */
export interface Project {
  dir: string;
  store: Store;
  host: Host;
}

export function openProject({
  dir: given,
  database,
}: {
  dir?: string;
  database?: Store | undefined;
}): Project {
  const dir = given === undefined ? projectDir() : resolve(given);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new WatchError(
      "bad-dir",
      `--dir ${quote(dir)} is not a folder. Create it, or give one that exists.`,
    );
  }
  return { dir, store: database ?? fileStore(dir), host: nodeHost(dir) };
}

export function runbookFile({ dir }: Project, name: string): string | undefined {
  return onlyFile(dir, name, findRunbooks(dir).get(orThrow(checkName(name))) ?? []);
}

export function onlyFile(dir: string, name: string, files: readonly string[]): string | undefined {
  if (files.length <= 1) return files[0];
  const list = files.map((file) => relative(dir, file)).join(" and ");
  throw new WatchError("bad-runbook", `${name} has more than one runbook: ${list}. Keep one.`);
}

export async function loadDefinition(
  { dir }: Project,
  file: string,
  name: string,
): Promise<Runbook | Template> {
  const runbook = orThrow(await loadRunbook(file, { dir, templates: true }));
  if (runbook.name === name) return runbook;
  throw new WatchError(
    "bad-runbook",
    `${file} defines the watch "${runbook.name}". Give the file and the watch the same name.`,
  );
}

export async function loadNamed(project: Project, file: string, name: string): Promise<Runbook> {
  const loaded = await loadDefinition(project, file, name);
  if ("instance" in loaded) throw bareTemplate(name);
  return loaded;
}

/** `repo` for `repo.acme`: the template that a watch of that name would be an instance of. */
export function stemOf(name: string): string {
  return name.replace(/\..*/s, "");
}

export async function findTemplate(project: Project, instance: string): Promise<Template | undefined> {
  const stem = stemOf(instance);
  const file = stem === instance ? undefined : runbookFile(project, stem);
  if (file === undefined || file.endsWith(".json")) return undefined;
  const loaded = await loadDefinition(project, file, stem);
  return "instance" in loaded ? loaded : undefined;
}

export async function findRunbook(project: Project, name: string): Promise<Runbook | undefined> {
  const file = runbookFile(project, name);
  if (file !== undefined) return loadNamed(project, file, name);
  const template = await findTemplate(project, name);
  return template && runbookFor(name, [template], project.store);
}

export async function requireRunbook(project: Project, name: string): Promise<Runbook> {
  const runbook = await findRunbook(project, name);
  if (runbook) return runbook;
  if ((await project.store.list(name)).length > 0)
    throw new WatchError(
      "unknown-watch",
      `There is no watch named ${quote(name)} in watches/, though it has stored state. This command needs its runbook, so put that in watches/${name}.watch.ts, .js or .json.`,
    );
  throw unknownWatch(name, [...findRunbooks(project.dir).keys()]);
}

/** Every watch that has a runbook or stored state. */
export async function watchNames({ dir, store }: Project): Promise<string[]> {
  const files = [...findRunbooks(dir)].filter(([, [file]]) => !definesTemplate(file));
  const names = new Set([...files.map(([name]) => name), ...(await store.list())]);
  return [...names].filter((name) => checkName(name).isOk()).sort();
}

export async function requireWatch(project: Project, name: string): Promise<void> {
  if ((await project.store.list(orThrow(checkName(name)))).length > 0) return;
  const file = runbookFile(project, name);
  if (file === undefined) throw unknownWatch(name, await watchNames(project));
  if (definesTemplate(file)) throw bareTemplate(name);
}

/** Opens the project for a command about one watch, which must exist. */
export async function openWatch(flags: Parameters<typeof openProject>[0], name: string): Promise<Project> {
  const project = openProject(flags);
  await requireWatch(project, name);
  return project;
}

/** Judged from the file's text, because the commands that only read must not run a runbook's code. */
function definesTemplate(file: string | undefined): boolean {
  if (file === undefined || file.endsWith(".json")) return false;
  try {
    return /^(?!\s*(\/\/|\/?\*)).*\bdefineTemplate\s*[(<]/m.test(readFileSync(file, "utf8"));
  } catch {
    // Whoever loads it will say why it cannot be read.
    return false;
  }
}

function bareTemplate(name: string): WatchError {
  return new WatchError(
    "usage",
    `${name} is a template. Name one of its instances, or add one with \`watchctl arm ${name}.ID --param NAME=VALUE\`.`,
  );
}

function unknownWatch(name: string, known: readonly string[]): WatchError {
  const fix =
    known.length > 0
      ? `Use one of: ${known.slice(0, 20).join(", ")}.`
      : `Arm it with \`watchctl arm ${name} --probe CMD\`.`;
  return new WatchError("unknown-watch", `There is no watch named ${quote(name)}. ${fix}`);
}
