import { formatDuration } from "@watch/core";
import { codeOf, SECOND } from "@watch/core/internal";

const BASE = 2 * SECOND;
const MEBI = 1024 * 1024;

/** The `fix` for a pattern that ran too long. */
export const SIMPLIFY_PATTERN = "Simplify it: avoid nested repeats such as (a+)+.";

type Runner = (work: () => void, timeout: number) => void;

let runner: Runner | undefined;

/**
 * Runs synchronous work on a text of `length` characters, and throws if it outlasts two seconds and
 * one more for each MiB. Each call starts a thread, so keep it for work that could run away.
 */
export function timeLimited<Value>(
  { what, fix, length }: { what: string; fix: string; length: number },
  work: () => Value,
): Value {
  const timeout = BASE + Math.floor(length / MEBI) * SECOND;
  const results: Value[] = [];
  try {
    runner ??= createRunner();
    runner(() => results.push(work()), timeout);
  } catch (thrown) {
    if (codeOf(thrown) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw thrown;
  }
  for (const result of results) return result;
  throw new Error(`${what} ran past the limit of ${formatDuration(timeout)}. ${fix}`);
}

/** No timer can stop a pattern that backtracks, but a script's timeout can, on hosts that have one. */
function createRunner(): Runner {
  const vm = globalThis.process?.getBuiltinModule?.("vm");
  if (!vm) return (work) => work();
  const script = new vm.Script("work()");
  const context = vm.createContext();
  return (work, timeout) => {
    try {
      script.runInContext(Object.assign(context, { work }), { timeout });
    } finally {
      Object.assign(context, { work: undefined });
    }
  };
}
