import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { orThrow, type RuleSet, WatchError } from "@watch/core";
import { ruleSetSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";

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
  const jiti = createJiti(import.meta.url, { fsCache: false, alias });
  if (edited === undefined) return jiti.import(path);
  // Both jiti and Node would give what they first ran, and Node's copy cannot be dropped.
  const exported = await jiti.evalModule(edited, { filename: path, async: true, forceTranspile: true });
  return orThrow(validate(exportsSchema, exported, "bad-runbook", `The exports of ${path}`));
}

function canResolve(name: string, from: string): boolean {
  try {
    return Boolean(createRequire(from).resolve(name));
  } catch {
    return false;
  }
}

export async function loadRules(path: string): Promise<RuleSet<unknown>> {
  if (!existsSync(path))
    throw new WatchError("bad-rules", `The rule set ${path} does not exist. Check the path.`);
  const exported = await importModule(path);
  return orThrow(
    validate(ruleSetSchema, exported.rules ?? exported.default, "bad-rules", `The export of ${path}`),
  );
}
