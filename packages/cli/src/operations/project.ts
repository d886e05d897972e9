import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { WatchError } from "@watch/core";
import { orThrow, quote } from "@watch/core/internal";
import type { Host, Runbook, Store } from "@watch/runtime";
import { checkName } from "@watch/runtime/internal";
import { fileStore, findRunbooks, loadRunbook, nodeHost, projectDir } from "@watch/runtime/node";

/** What every operation works on: a folder with runbooks, and the store that keeps their state. */
export interface Project {
  dir: string;
  store: Store;
  host: Host;
}

export function openProject({ dir: given }: { dir?: string }): Project {
  const dir = given === undefined ? projectDir() : resolve(given);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new WatchError(
      "bad-dir",
      `--dir ${quote(dir)} is not a folder. Create it, or give one that exists.`,
    );
  }
  return { dir, store: fileStore(dir), host: nodeHost(dir) };
}

export function runbookFile({ dir }: Project, name: string): string | undefined {
  return onlyFile(dir, name, findRunbooks(dir).get(orThrow(checkName(name))) ?? []);
}

export function onlyFile(dir: string, name: string, files: readonly string[]): string | undefined {
  if (files.length <= 1) return files[0];
  const list = files.map((file) => relative(dir, file)).join(" and ");
  throw new WatchError("bad-runbook", `${name} has more than one runbook: ${list}. Keep one.`);
}

export async function loadNamed(project: Project, file: string, name: string): Promise<Runbook> {
  const runbook = orThrow(await loadRunbook(file, project));
  if (runbook.name === name) return runbook;
  throw new WatchError(
    "bad-runbook",
    `${file} defines the watch "${runbook.name}". Give the file and the watch the same name.`,
  );
}

export async function findRunbook(project: Project, name: string): Promise<Runbook | undefined> {
  const file = runbookFile(project, name);
  return file === undefined ? undefined : loadNamed(project, file, name);
}

export async function requireRunbook(project: Project, name: string): Promise<Runbook> {
  const runbook = await findRunbook(project, name);
  if (runbook) return runbook;
  throw unknownWatch(name, [...findRunbooks(project.dir).keys()]);
}

/** Every watch that has a runbook or stored state. */
export async function watchNames({ dir, store }: Project): Promise<string[]> {
  const names = new Set([...findRunbooks(dir).keys(), ...(await store.list())]);
  return [...names].filter((name) => checkName(name).isOk()).sort();
}

export async function requireWatch(project: Project, name: string): Promise<void> {
  if ((await project.store.list(orThrow(checkName(name)))).length > 0 || runbookFile(project, name)) return;
  throw unknownWatch(name, await watchNames(project));
}

function unknownWatch(name: string, known: readonly string[]): WatchError {
  const fix =
    known.length > 0
      ? `Use one of: ${known.slice(0, 20).join(", ")}.`
      : `Arm it with \`watchctl arm ${name} --probe CMD\`.`;
  return new WatchError("unknown-watch", `There is no watch named ${quote(name)}. ${fix}`);
}
