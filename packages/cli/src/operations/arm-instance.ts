import { type Json, orThrow, WatchError } from "@watch/core";
import { findSecrets, quote, toResult, typedValue } from "@watch/core/internal";
import { addInstance, armWatch, type Runbook, type Template } from "@watch/runtime";
import { runbookFor } from "@watch/runtime/internal";
import type { Armed, ArmInput } from "./arm.ts";
import { examine, isBlocked } from "./preflight.ts";
import type { Project } from "./project.ts";
import { sinkFindings } from "./sinks.ts";

/** With more values than this that could be text or not, they are tried as all one or all the other. */
const MOST_MIXED = 10;

type Params = Record<string, Json>;

/** Adds an instance after its preflight. With no parameters, one that is there already keeps its own. */
export async function armInstance(
  project: Project,
  template: Template,
  { name, params: typed, force }: ArmInput,
  signal?: AbortSignal,
): Promise<Omit<Armed, "runbook">> {
  const id = name.slice(template.name.length + 1);
  if (id === "") throw new WatchError("usage", `Give the instance an id, as in ${template.name}.acme.`);
  const kept = typed ? undefined : await storedInstance(project, template, name);
  const params = kept ? undefined : await fitting(template, id, typed ?? {});
  const runbook = kept ?? template.instance(id, params);

  const examined = force
    ? { findings: sinkFindings(runbook), states: {} }
    : await examine(project, runbook, { name, signal });
  if (isBlocked(examined)) return { armed: false, ...examined };
  if (kept) orThrow(await armWatch(kept, project));
  else orThrow(await addInstance(template, id, params, project));
  return { armed: true, ...examined };
}

async function storedInstance(
  { store }: Project,
  template: Template,
  name: string,
): Promise<Runbook | undefined> {
  const found = await toResult(() => runbookFor(name, [template], store));
  return found.isErr() && found.error.code === "unknown-watch" ? undefined : orThrow(found);
}

/** The first reading that the template accepts. If there is none, the plainest, whose error will be the most use. */
async function fitting(template: Template, id: string, typed: Record<string, string>): Promise<Params> {
  const secret = Object.entries(typed).find(([, text]) => findSecrets(text).length > 0)?.[0];
  if (secret !== undefined) {
    throw new WatchError(
      "credential",
      `Parameters are stored, and ${quote(secret)} has a credential in it. Give the name of a variable, and have the template read that.`,
    );
  }
  const plainest = Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, typedValue(text)]));
  for (const params of readings(plainest, typed)) {
    const made = await toResult(async () => template.instance(id, params));
    if (made.isOk() || made.error.code !== "bad-params") return params;
  }
  return plainest;
}

/** `7` may be a number for one parameter and text for the next. */
function readings(plainest: Params, typed: Record<string, string>): Params[] {
  const doubtful = Object.entries(typed).filter(([key, text]) => plainest[key] !== text);
  if (doubtful.length > MOST_MIXED) return [plainest, typed];
  const all = [plainest];
  for (const [key, text] of doubtful) all.push(...all.map((params) => ({ ...params, [key]: text })));
  return all;
}
