export { readCitedFile } from "./node/cited-file.ts";
export { fileStore } from "./node/file-store.ts";
export { type JsonCheck, probeFromJson } from "./node/json-check.ts";
export { type JsonRunbook, runbookFromJson } from "./node/json-runbook.ts";
export { watchedSources } from "./node/json-sources.ts";
export { findRunbooks, loadRunbook } from "./node/load-runbook.ts";
export { nodeHost, startWatch, tick } from "./node/on-files.ts";
export { projectDir } from "./node/project-dir.ts";
