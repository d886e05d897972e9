export { checkStore, type StoreCase, type StoreUnderTest } from "./store-check/check-store.ts";
export { type VirtualClock, virtualClock } from "./virtual-clock.ts";
