/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { readCitedFile } from "./cited-file.ts";
export { type JsonCheck, probeFromJson } from "./json-check.ts";
export { readJsonFile } from "./json-file.ts";
export { runbookFromJson } from "./json-runbook.ts";
export { watchedSources } from "./json-sources.ts";
export { isLocked, lock } from "./kernel-lock.ts";
export { findRunbooks } from "./load-runbook.ts";
export { mainCheckout, projectDir } from "./project-dir.ts";
