import { Environment } from "@marcbachmann/cel-js";
import { orThrow } from "@watch/core";
import type { LinearPattern } from "../shape-mask.ts";
import { linearPattern } from "./linear.ts";

export const SAMPLE_FIELDS = ["text", "json", "exit", "status"];

/** The library's own `matches` backtracks and cannot be replaced, so calls are pointed at this one. */
export const LINEAR_MATCHES = "__matches";
/** `previous` is a text, so `previous.exit` and its kind are pointed at this variable. */
export const PREVIOUS_SAMPLE = "__previous";

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

/** Patterns can come from watched text, so only so many are kept. */
const MAX_PATTERNS = 256;

export function createEnvironment(): Environment {
  const patterns = new Map<string, LinearPattern>();
  const matches = (text: string, source: string) => {
    if (patterns.size >= MAX_PATTERNS) patterns.clear();
    const pattern = patterns.get(source) ?? orThrow(linearPattern(source));
    patterns.set(source, pattern);
    return pattern.test(text);
  };
  const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true })
    .registerVariable("text", "string")
    .registerFunction(`string.${LINEAR_MATCHES}(string): bool`, matches)
    .registerFunction(`${LINEAR_MATCHES}(string, string): bool`, matches);
  for (const name of ["json", "exit", "status", "previous", PREVIOUS_SAMPLE]) {
    environment.registerVariable(name, "dyn");
  }
  // JSON's numbers are doubles and `1` is an int, which plain CEL refuses to add.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: number | bigint, b: number | bigint) => apply(Number(a), Number(b));
    environment.registerOperator(`double ${sign} int: double`, mixed);
    environment.registerOperator(`int ${sign} double: double`, mixed);
  }
  return environment.registerOperator("double == int", (a: number, b: bigint) => a === Number(b));
}
