export type { LinearPattern } from "./masks.ts";
export {
  type CelExpression,
  type CelInput,
  type CelSample,
  celHealthy,
  celPredicate,
  celSelect,
  compileCel,
} from "./patterns/cel.ts";
export { linearPattern, maskFromText } from "./patterns/linear.ts";
