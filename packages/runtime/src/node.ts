export { fileStore } from "./node/file-store.ts";
export type { JsonRunbook } from "./node/json-runbook.ts";
export { loadRunbook } from "./node/load-runbook.ts";
export { nodeHost, startWatch, tick } from "./node/on-files.ts";
