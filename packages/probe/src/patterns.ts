export { type CelExpression, type CelInput, type CelSample, compileCel } from "./patterns/cel.ts";
export { celPredicate, celSelect } from "./patterns/cel-functions.ts";
export { linearPattern, maskFromText } from "./patterns/linear.ts";
export type { LinearPattern } from "./shape-mask.ts";
