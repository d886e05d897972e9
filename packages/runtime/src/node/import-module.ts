import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { orThrow, type RuleSet, WatchError } from "@watch/core";
import { codeOf, messageOf, quote, ruleSetSchema, toResult, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { isSkill, type Skill } from "../model/skill.ts";

/** What a runbook may import even in a project that has not installed it, as under a global `watchctl`. */
const PROVIDED = [
  "core",
  "measure",
  "probe/formats",
  "probe/patterns",
  "probe",
  "probe/node",
  "ping",
  "ping/sinks",
  "ping/node",
  "runtime",
  "runtime/measuring",
  "runtime/node",
].map((entry) => `@watch/${entry}`);

const exportsSchema = z.custom<Record<string, unknown>>((value) => Object(value) === value);
const loaded = new Map<string, { source: string; exported: Promise<Record<string, unknown>> }>();

/** Runs a TypeScript or JavaScript module, and gives its exports. It is run again if it was edited, but what it imports is not. */
export function importModule(path: string): Promise<Record<string, unknown>> {
  const source = readFileSync(path, "utf8");
  const known = loaded.get(path);
  if (known?.source === source) return known.exported;
  const exported = run(path, known && source);
  // What stopped it may be mended elsewhere, so the next call tries again.
  exported.catch(() => loaded.set(path, { source: "", exported }));
  loaded.set(path, { source, exported });
  return exported;
}

async function run(path: string, edited: string | undefined): Promise<Record<string, unknown>> {
  const { createJiti } = await import("jiti");
  const ours = createJiti(import.meta.url);
  const missing = [...PROVIDED, "zod"].filter((name) => !canResolve(name, path));
  const alias = Object.fromEntries(missing.map((name) => [name, ours.esmResolve(name)]));
  const options = { fsCache: false, alias };
  // A tsconfig that extends an absent package, as one does without its devDependencies, matters only to an import that needs it.
  const withPaths = await toResult(async () =>
    createJiti(import.meta.url, { ...options, tsconfigPaths: dirname(path) }),
  );
  const jiti = withPaths.unwrapOr(undefined) ?? createJiti(import.meta.url, options);
  const explain = (thrown: unknown) => {
    if (withPaths.isOk() || codeOf(thrown) !== "MODULE_NOT_FOUND") throw thrown;
    throw new Error(
      `${messageOf(thrown)}\nThe paths of tsconfig.json were not followed: ${withPaths.error.message}`,
    );
  };
  if (edited === undefined) return jiti.import<Record<string, unknown>>(path).catch(explain);
  // Both jiti and Node would give what they first ran, and Node's copy cannot be dropped.
  const exported = await Promise.resolve(
    jiti.evalModule(edited, { filename: path, async: true, forceTranspile: true }),
  ).catch(explain);
  return orThrow(validate(exportsSchema, exported, "bad-runbook", `The exports of ${path}`));
}

function canResolve(name: string, from: string): boolean {
  try {
    return Boolean(createRequire(from).resolve(name));
  } catch {
    return false;
  }
}

/** The exports of a module that a JSON runbook names: a path from the project's folder, or a package installed there. */
async function importNamed(
  code: string,
  what: string,
  name: string,
  dir: string,
): Promise<Record<string, unknown>> {
  const { createJiti } = await import("jiti");
  const path = resolve(dir, name);
  const found = statSync(path, { throwIfNoEntry: false })?.isFile()
    ? path
    : createJiti(resolve(dir, "package.json")).esmResolve(name, { try: true });
  const file = found?.startsWith("file:") ? fileURLToPath(found) : found;
  if (file !== undefined && existsSync(file)) return importModule(file);
  throw new WatchError(
    code,
    `${what} ${quote(name)} does not exist in ${dir}. Check the path, or install the package.`,
  );
}

export async function loadRules(name: string, dir: string): Promise<RuleSet<unknown>> {
  const exported = await importNamed("bad-rules", "The rule set", name, dir);
  return orThrow(
    validate(ruleSetSchema, exported.rules ?? exported.default, "bad-rules", `The export of ${name}`),
  );
}

export async function loadSkill(name: string, params: unknown, dir: string): Promise<Skill> {
  const { default: exported } = await importNamed("bad-runbook", "The skill", name, dir);
  const wrong = (fault: string) =>
    new WatchError("bad-runbook", `The runbook extends ${quote(name)}, ${fault}`);
  const takesParams = typeof exported === "function";
  if (isSkill(exported) && params !== undefined) throw wrong('which takes no parameters. Remove "params".');
  const skill: unknown = takesParams ? exported(params ?? {}) : exported;
  if (isSkill(skill)) return skill;
  throw wrong("whose default export is not a skill. Write `export default defineSkill({ … })` there.");
}
