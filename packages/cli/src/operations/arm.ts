import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { type Json, orThrow, WatchError } from "@watch/core";
import { findSecrets, quote, toResult, typedValue } from "@watch/core/internal";
import { addInstance, armWatch, type Runbook, type Status, type Template } from "@watch/runtime";
import { checkName, runbookFor } from "@watch/runtime/internal";
import type { JsonRunbook } from "@watch/runtime/node";
import { readJsonFile, runbookFromJson } from "@watch/runtime/node/internal";
import { markArmed } from "../follow/followed.ts";
import { refuseCredentials } from "./credentials.ts";
import { cronsField } from "./crons.ts";
import { type Examined, examine, isBlocked, runbookFindings } from "./preflight.ts";
import { findTemplate, loadNamed, type Project, runbookFile } from "./project.ts";
import { awaitUptake, droppedFrom, isRunning, type Uptake } from "./rearming.ts";
import { writeWhole } from "./write-whole.ts";

export interface ArmInput {
  name: string;
  /** Without it, the runbook that is there is armed. */
  definition?: JsonRunbook | undefined;
  /** For an instance of a template, as they were typed. */
  params?: Record<string, string> | undefined;
  /** Skips the preflight. */
  force?: boolean | undefined;
  /** Whether the agent's host is to follow it. Default: if an agent is arming it, or it was so before. */
  agent?: boolean | undefined;
  /** Called once it is armed, for a caller that may be running the watch itself. */
  restart?(): Promise<void>;
}

export interface Armed extends Examined, Pick<Status, "crons"> {
  armed: boolean;
  runbook: string;
  /** The settings of the runbook that was replaced which the new one lacks. It is absent if there are none. */
  dropped?: string[];
  /** Whether the process that was running the watch has the runbook now. It is absent if there was none. */
  running?: Uptake;
  /** Present if it is armed for the agent, whose host runs it. */
  followed?: true;
}

/** Runs the preflight, writes a runbook and arms it. After a block, nothing is written. */
export async function arm(project: Project, input: ArmInput, signal?: AbortSignal): Promise<Armed> {
  const { name, params, restart } = input;
  const wasRunning = await isRunning(project, orThrow(checkName(name)));
  const startedAt = Date.now();
  const result = await writeAndArm(project, input, signal);
  if (!result.armed) return result;
  const followed = (await markArmed(project, name, input.agent)) && { followed: true as const };
  await restart?.();
  if (!wasRunning) return { ...result, ...followed };
  const savedAt = params ? startedAt : statSync(join(project.dir, result.runbook)).ctimeMs;
  return { ...result, ...followed, running: await awaitUptake(project, name, savedAt, signal) };
}

async function writeAndArm(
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
    ? { findings: runbookFindings(runbook), states: {} }
    : await examine(project, runbook, { name, definition, signal });
  if (isBlocked(examined)) return { armed: false, ...examined, runbook: shown };
  const dropped = json && existing ? await droppedFromFile(existing, json) : [];
  if (json) writeWhole(file, `${JSON.stringify(json, null, 2)}\n`);
  orThrow(await armWatch(runbook, project));
  return {
    armed: true,
    ...examined,
    runbook: shown,
    ...cronsField(runbook),
    ...(dropped.length > 0 && { dropped }),
  };
}

async function droppedFromFile(file: string, next: object): Promise<string[]> {
  const old = await toResult(async () => readJsonFile(file));
  return old.isOk() ? droppedFrom(old.value, next) : ["all of it, since it could not be read"];
}

/** Each ambiguous parameter doubles the interpretations. Past this many, only two are tried: all inferred, and all text. */
const MAX_AMBIGUOUS = 10;

type Params = Record<string, Json>;

/** Adds an instance after its preflight. With no parameters, one that is there already keeps its own. */
async function armInstance(
  project: Project,
  template: Template,
  { name, params: typed, force }: ArmInput,
  signal?: AbortSignal,
): Promise<Omit<Armed, "runbook">> {
  const id = name.slice(template.name.length + 1);
  if (id === "") throw new WatchError("usage", `Give the instance an id, as in ${template.name}.acme.`);
  const kept = typed ? undefined : await storedInstance(project, template, name);
  const params = kept ? undefined : await acceptedParams(template, id, typed ?? {});
  const runbook = kept ?? template.instance(id, params);

  const examined = force
    ? { findings: runbookFindings(runbook), states: {} }
    : await examine(project, runbook, { name, signal });
  if (isBlocked(examined)) return { armed: false, ...examined };
  if (kept) orThrow(await armWatch(kept, project));
  else orThrow(await addInstance(template, id, params, project));
  return { armed: true, ...examined, ...cronsField(runbook) };
}

async function storedInstance(
  { store }: Project,
  template: Template,
  name: string,
): Promise<Runbook | undefined> {
  const found = await toResult(() => runbookFor(name, [template], store));
  return found.isErr() && found.error.code === "unknown-watch" ? undefined : orThrow(found);
}

/** The first interpretation that the template accepts. Failing that, the inferred types, which give the clearest error. */
async function acceptedParams(
  template: Template,
  id: string,
  typed: Record<string, string>,
): Promise<Params> {
  const secret = Object.entries(typed).find(([, text]) => findSecrets(text).length > 0)?.[0];
  if (secret !== undefined) {
    throw new WatchError(
      "credential",
      `Parameters are stored, and ${quote(secret)} has a credential in it. Give the name of a variable, and have the template read that.`,
    );
  }
  const inferred = Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, typedValue(text)]));
  for (const params of interpretations(inferred, typed)) {
    const made = await toResult(async () => template.instance(id, params));
    if (made.isOk() || made.error.code !== "bad-params") return params;
  }
  return inferred;
}

/** `7` may be a number for one parameter and text for the next. */
function interpretations(inferred: Params, typed: Record<string, string>): Params[] {
  const ambiguous = Object.entries(typed).filter(([key, text]) => inferred[key] !== text);
  if (ambiguous.length > MAX_AMBIGUOUS) return [inferred, typed];
  const all = [inferred];
  for (const [key, text] of ambiguous) all.push(...all.map((params) => ({ ...params, [key]: text })));
  return all;
}
