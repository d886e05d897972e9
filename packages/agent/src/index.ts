export { instructions } from "./instructions.ts";
export { type Meter, meterFor, type Step } from "./meter.ts";
export type { Tool } from "./tool.ts";
export { toolsFor } from "./tools.ts";
