import { codeOf, orThrow, SECOND, stableJson } from "@watch/core/internal";
import * as z from "zod/mini";

const LIMIT = 2 * SECOND;

let runLimited: ((work: () => unknown) => unknown) | undefined;

/** One pattern or a list, read as a list of patterns that each find every match. */
export const masksSchema = z.pipe(
  z.transform((masks): unknown[] => (Array.isArray(masks) ? masks : [masks])),
  z.array(
    z.pipe(
      z.instanceof(RegExp, { error: "expected a regular expression, such as /\\d+ms/" }),
      z.transform((mask: RegExp) => new RegExp(mask, `${mask.flags.replace(/[gy]/g, "")}g`)),
    ),
  ),
);

/** A copy of a text or a structure with every match masked. Throws if the patterns take too long. */
export function applyMasks(state: unknown, masks: readonly RegExp[]): unknown {
  const maskText = (text: string) =>
    masks.reduce((rest, mask) => rest.replace(mask, (found) => found && "<masked>"), text);
  const walk = (value: unknown): unknown => {
    if (typeof value === "string") return maskText(value);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (Array.isArray(value)) return value.map(walk);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item)]));
  };
  // The walk would flatten a Map, and never leave a cycle.
  if (typeof state !== "string") orThrow(stableJson(state));
  runLimited ??= createLimiter();
  return runLimited(() => walk(state));
}

/** No timer can stop a pattern that backtracks, but a script's timeout can, on hosts that have one. */
function createLimiter(): (work: () => unknown) => unknown {
  const vm = globalThis.process?.getBuiltinModule?.("vm");
  if (!vm) return (work) => work();
  const script = new vm.Script("work()");
  const context = vm.createContext();
  return (work) => {
    try {
      return script.runInContext(Object.assign(context, { work }), { timeout: LIMIT });
    } catch (thrown) {
      if (codeOf(thrown) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw thrown;
      throw new Error("A mask ran past the limit of 2s. Simplify it: avoid nested repeats such as (a+)+.");
    } finally {
      Object.assign(context, { work: undefined });
    }
  };
}
