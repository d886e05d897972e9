export { instructions } from "./instructions.ts";
export { type Meter, type MeterOptions, meterFor, type Step } from "./meter.ts";
export type { Tool } from "./tool.ts";
export { toolsFor } from "./tools.ts";
