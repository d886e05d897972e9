export { fileStore } from "./node/file-store.ts";
export type { JsonRunbook } from "./node/json-runbook.ts";
export { loadRunbook } from "./node/load-runbook.ts";
export { listenForAnswers, nodeHost, startWatch, tick, watchHandler } from "./node/on-files.ts";
