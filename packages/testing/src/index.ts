import type { Checks } from "@watch/runtime";
import type { Simulation as Running } from "./simulator/simulation.ts";

export { type CheckRunbookOptions, checkRunbook, type Invariant } from "./runbook-check/check-runbook.ts";
export type { SimulateOptions } from "./simulator/options.ts";
export { failure, hang, reading, type Script, timeline, trace } from "./simulator/script.ts";
export { simulate } from "./simulator/simulate.ts";
export { checkStore, type StoreCase, type StoreUnderTest } from "./store-check/check-store.ts";
export { type VirtualClock, virtualClock } from "./virtual-clock.ts";

// An alias, because the build would declare a class that is exported as a type to be a value too.
export type Simulation<Given extends Checks = Checks, Condition extends string = string> = Running<
  Given,
  Condition
>;
