import { statSync } from "node:fs";
import type { WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Runbook, Template } from "@watch/runtime";
import { findRunbooks } from "@watch/runtime/node/internal";
import { loadDefinition, onlyFile, type Project } from "./project.ts";

type Definition = Runbook | Template;

/**
 * What `watches/` defines, as one array that `refresh` keeps up to date in place. A file that will not
 * load is reported once for each time it is saved.
 */
export function runbookShelf(
  project: Project,
  { adapt, onError }: { adapt(loaded: Definition): Definition; onError(error: WatchError): void },
): { runbooks: readonly Definition[]; refresh(): Promise<void> } {
  const runbooks: Definition[] = [];
  const held = new Map<string, { stamp: string; definition: Definition | undefined }>();

  const refresh = async () => {
    const found = findRunbooks(project.dir);
    for (const name of held.keys()) if (!found.has(name)) held.delete(name);
    for (const [name, files] of found) {
      const stamp = files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
      const old = held.get(name);
      if (old?.stamp === stamp) continue;
      const loaded = await toResult(async () => {
        const file = onlyFile(project.dir, name, files);
        return file === undefined ? undefined : adapt(await loadDefinition(project, file, name));
      });
      if (loaded.isErr()) onError(loaded.error);
      held.set(name, { stamp, definition: loaded.unwrapOr(old?.definition) });
    }
    runbooks.length = 0;
    for (const { definition } of held.values()) if (definition) runbooks.push(definition);
  };
  return { runbooks, refresh };
}
