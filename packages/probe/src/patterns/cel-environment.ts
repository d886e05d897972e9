import { Environment, EvaluationError } from "@marcbachmann/cel-js";
import { orThrow } from "@watch/core";
import { quote } from "@watch/core/internal";
import { HTTP_FIELDS } from "../http-fields.ts";
import type { LinearPattern } from "../masks.ts";
import { linearPattern } from "./linear.ts";

export const SAMPLE_FIELDS = ["text", "json", "exit", "status"];

/** The library's own `matches` backtracks and cannot be replaced, so calls are pointed at this one. */
export const LINEAR_MATCHES = "__matches";
/** `previous` is a text, so `previous.exit` and its kind are pointed at this variable. */
export const PREVIOUS_SAMPLE = "__previous";

/** Put before each `.all(`, in a second form of an expression, to see what the loop is given. */
export const LOOPED = "__looped";

/**
 * The library reads an empty text as the int 0, and takes minutes to refuse a few thousand digits as a
 * duration. So calls of these conversions are pointed at ones that look at a text first.
 */
export const CONVERSIONS = [
  { name: "int", guarded: "__int", type: "int", takes: (text: string) => text !== "" },
  {
    name: "duration",
    guarded: "__duration",
    type: "google.protobuf.Duration",
    takes: (text: string) => text.length <= 64,
  },
];

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

/** Patterns can come from watched text, so only so many are kept. */
const MAX_PATTERNS = 256;

export function createEnvironment(onEmptyLoop: () => void): Environment {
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
  for (const name of ["json", "exit", "status", "previous", PREVIOUS_SAMPLE, ...HTTP_FIELDS]) {
    environment.registerVariable(name, "dyn");
  }
  for (const { name, guarded, type, takes } of CONVERSIONS) {
    let convert: ((variables: { value: unknown }) => unknown) | undefined;
    environment.registerFunction(`${guarded}(dyn): ${type}`, (value: unknown) => {
      const refusal = (why: string) => new EvaluationError(why);
      if (typeof value === "string" && !takes(value))
        throw refusal(`${name}() cannot convert ${quote(value)}`);
      convert ??= new Environment().registerVariable("value", "dyn").parse(`${name}(value)`);
      try {
        return convert({ value });
      } catch (thrown) {
        // The error's position refers to the inner expression. Without one, it is reported at the call.
        throw thrown instanceof EvaluationError ? refusal(thrown.summary) : thrown;
      }
    });
  }
  for (const type of ["list", "map"]) {
    environment.registerFunction(`${type}.${LOOPED}(): dyn`, (items: object) => {
      if ((items instanceof Map ? items.size : Object.keys(items).length) === 0) onEmptyLoop();
      return items;
    });
  }
  // JSON's numbers are doubles and `1` is an int, which plain CEL refuses to add.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: number | bigint, b: number | bigint) => apply(Number(a), Number(b));
    environment.registerOperator(`double ${sign} int: double`, mixed);
    environment.registerOperator(`int ${sign} double: double`, mixed);
  }
  return environment.registerOperator("double == int", (a: number, b: bigint) => a === Number(b));
}
