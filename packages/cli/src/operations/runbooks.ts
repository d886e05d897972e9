import { existsSync, statSync } from "node:fs";
import { orThrow, WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Runbook, Template } from "@watch/runtime";
import { loadRunbook } from "@watch/runtime/node";
import { findRunbooks } from "@watch/runtime/node/internal";
import type { Result } from "neverthrow";
import { loadDefinition, onlyFile, type Project, requireRunbook, stemOf } from "./project.ts";

/** Loads the runbooks named, by watch or by file, or else all of them. A broken one does not hide the others. */
export async function* selectRunbooks(
  project: Project,
  targets: readonly string[],
): AsyncGenerator<Result<Runbook | Template, WatchError>> {
  const known = findRunbooks(project.dir);
  const chosen = new Set(targets.length > 0 ? targets : known.keys());
  const load = async (target: string) => {
    const file = onlyFile(project.dir, target, known.get(target) ?? []);
    if (file !== undefined) return loadDefinition(project, file, target);
    // The instance `repo.js` is not a file.
    const isFile =
      /[/\\]/.test(target) ||
      (/\.([cm]?[jt]s|json)$/.test(target) && (existsSync(target) || !known.has(stemOf(target))));
    return isFile
      ? orThrow(await loadRunbook(target, { dir: project.dir, templates: true }))
      : requireRunbook(project, target);
  };

  for (const target of chosen) yield await toResult(() => load(target));
  if (chosen.size > 0) return;
  throw new WatchError(
    "unknown-watch",
    `There is no runbook in ${project.dir}/watches. Write one with \`watchctl arm NAME --probe CMD\`.`,
  );
}

export type Definition = Runbook | Template;

/**
 * What `watches/` defines, as one array that `refresh` keeps up to date in place. A file that will not
 * load is reported once for each time it is saved. One that is not `wanted` is not loaded.
 */
export function runbookCache(
  project: Project,
  {
    adapt,
    onError,
  }: { adapt(loaded: Definition): Definition; onError(error: WatchError, name: string): void },
): { runbooks: readonly Definition[]; refresh(wanted?: (name: string) => boolean): Promise<void> } {
  const runbooks: Definition[] = [];
  const cache = new Map<string, { stamp: string; definition: Definition | undefined }>();

  const refresh = async (wanted: (name: string) => boolean = () => true) => {
    const found = new Map([...findRunbooks(project.dir)].filter(([name]) => wanted(name)));
    for (const name of cache.keys()) if (!found.has(name)) cache.delete(name);
    for (const [name, files] of found) {
      const stamp = files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
      const old = cache.get(name);
      if (old?.stamp === stamp) continue;
      const loaded = await toResult(async () => {
        const file = onlyFile(project.dir, name, files);
        return file === undefined ? undefined : adapt(await loadDefinition(project, file, name));
      });
      if (loaded.isErr()) onError(loaded.error, name);
      cache.set(name, { stamp, definition: loaded.unwrapOr(old?.definition) });
    }
    runbooks.length = 0;
    for (const { definition } of cache.values()) if (definition) runbooks.push(definition);
  };
  return { runbooks, refresh };
}
