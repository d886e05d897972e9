import { WatchError } from "@watch/core";
import { orThrow, toResult } from "@watch/core/internal";
import type { Runbook } from "@watch/runtime";
import { findRunbooks, loadRunbook } from "@watch/runtime/node";
import type { Result } from "neverthrow";
import { loadNamed, onlyFile, type Project, requireRunbook } from "./project.ts";

/** Loads the runbooks named, by watch or by file, or else all of them. A broken one does not hide the others. */
export async function* selectRunbooks(
  project: Project,
  targets: readonly string[],
): AsyncGenerator<Result<Runbook, WatchError>> {
  const known = findRunbooks(project.dir);
  const chosen = new Set(targets.length > 0 ? targets : known.keys());
  const load = async (target: string) => {
    const file = onlyFile(project.dir, target, known.get(target) ?? []);
    if (file !== undefined) return loadNamed(project, file, target);
    return /[/\\]|\.([cm]?[jt]s|json)$/.test(target)
      ? orThrow(await loadRunbook(target, project))
      : requireRunbook(project, target);
  };

  for (const target of chosen) yield await toResult(() => load(target));
  if (chosen.size > 0) return;
  throw new WatchError(
    "unknown-watch",
    `There is no runbook in ${project.dir}/watches. Write one with \`watchctl arm NAME --probe CMD\`.`,
  );
}
