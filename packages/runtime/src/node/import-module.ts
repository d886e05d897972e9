import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { orThrow, type RuleSet, WatchError } from "@watch/core";
import { ruleSetSchema, validate } from "@watch/core/internal";

/** What a runbook may import even in a project that has not installed it, as under a global `watchctl`. */
const PROVIDED = [
  "core",
  "measure",
  "probe/patterns",
  "probe",
  "probe/node",
  "ping",
  "ping/sinks",
  "runtime",
  "runtime/measuring",
  "runtime/node",
].map((entry) => `@watch/${entry}`);

/** Runs a TypeScript or JavaScript module, and gives its exports. */
export async function importModule(path: string): Promise<Record<string, unknown>> {
  const { createJiti } = await import("jiti");
  const ours = createJiti(import.meta.url);
  const missing = [...PROVIDED, "zod"].filter((name) => !canResolve(name, path));
  const alias = Object.fromEntries(missing.map((name) => [name, ours.esmResolve(name)]));
  return createJiti(import.meta.url, { fsCache: false, alias }).import(path);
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
