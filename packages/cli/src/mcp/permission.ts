import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { WatchError } from "@watch/core";
import { decodeText, quote, toResult } from "@watch/core/internal";
import type { JsonRunbook } from "@watch/runtime/node";
import type { JsonCheck } from "@watch/runtime/node/internal";
import { declaredActions } from "../operations/pass.ts";
import { loadNamed, runbookFile } from "../operations/project.ts";
import type { Session } from "./tool.ts";

type Rights = Pick<Session, "project" | "allowCommands">;

export function notAllowed(what: string): WatchError {
  return new WatchError(
    "not-allowed",
    `${what}, which is off. Only the operator can turn it on, by starting the server as \`watchctl mcp --allow-commands\`. ` +
      "Without that you can use file and log probes inside the project, url probes, and the runbooks already in watches/, with their actions.",
  );
}

/** Throws if a runbook that the model wrote needs `--allow-commands`, and the server lacks it. */
export function permitRunbook(rights: Rights, runbook: JsonRunbook = {}): void {
  if (rights.allowCommands) return;
  if (runbook.stopWhen !== undefined) throw notAllowed("stopWhen runs a new command");
  if (runbook.tickCmd !== undefined) throw notAllowed("tickCmd runs a new command");
  if (Object.keys(runbook.actions ?? {}).length > 0) throw notAllowed("An action runs a new command");
  if (runbook.rules !== undefined) throw notAllowed("rules runs a module's code");
  if (runbook.sinks?.some((sink) => "answerers" in sink))
    throw notAllowed("answerers lets someone answer for the operator");
  for (const check of [...Object.values(runbook.checks ?? {}), ...Object.values(runbook.conditions ?? {})])
    permitCheck(rights, check);
}

/**
 * Throws if the watch's runbook declares actions or extends a skill, and the server lacks `--allow-commands`. Keeping the actions
 * would not be enough, since an approval is tied to the checks, and its ask goes to the sinks.
 */
export async function permitReplacing({ project, allowCommands }: Rights, name: string): Promise<void> {
  const file = allowCommands ? undefined : runbookFile(project, name);
  if (!file?.endsWith(".json")) return;
  const declares = (await toResult(() => loadNamed(project, file, name))).match(
    (runbook) => declaredActions(runbook).length > 0 || ("skills" in runbook && runbook.skills.length > 0),
    // One that will not load may be replaced, unless it seems to have either.
    () => /\b(actions|extends)["']?\s*:/.test(decodeText(readFileSync(file))),
  );
  if (declares)
    throw notAllowed(
      `${name} declares actions or extends a skill, so replacing its runbook changes what may run`,
    );
}

/** Throws if a probe that the model wrote needs `--allow-commands`, and the server lacks it. */
export function permitCheck({ project, allowCommands }: Rights, check: JsonCheck): void {
  if (allowCommands) return;
  const { command, file, log, url, headers = {} } = check;
  if (command !== undefined) throw notAllowed("A command probe runs a new command");
  for (const path of [file, log]) {
    if (path !== undefined && !staysInside(project.dir, path))
      throw notAllowed(`Reading ${quote(path)} may leave the project's folder`);
  }
  // A glob's alternatives can hold a way out that resolving the path does not see.
  if (log !== undefined && /[{(].*(?:\.\.|(?<=[{(,|])\/)/s.test(log))
    throw notAllowed(`Reading ${quote(log)} may leave the project's folder`);
  if (typeof url === "string" && Object.values(headers).some((value) => typeof value !== "string"))
    throw notAllowed("This sends an environment variable's value to a URL that you chose");
}

/** A path that is not there yet is judged by its nearest folder. A broken link could come to lead anywhere. */
function staysInside(dir: string, path: string): boolean {
  const root = realpathSync(dir);
  try {
    let nearest = resolve(root, path);
    while (!lstatSync(nearest, { throwIfNoEntry: false }) && nearest !== dirname(nearest))
      nearest = dirname(nearest);
    const way = relative(root, realpathSync(nearest));
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  } catch {
    return false;
  }
}
