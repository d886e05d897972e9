export { type CheckRunbookOptions, checkRunbook, type Invariant } from "./runbook-check/check-runbook.ts";
export type { SimulateOptions } from "./simulator/options.ts";
export { failure, hang, reading, type Script, timeline, trace } from "./simulator/script.ts";
export { simulate } from "./simulator/simulate.ts";
export type { Simulation } from "./simulator/simulation.ts";
export { checkStore, type StoreCase, type StoreUnderTest } from "./store-check/check-store.ts";
export { type VirtualClock, virtualClock } from "./virtual-clock.ts";
