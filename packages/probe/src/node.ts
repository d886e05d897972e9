export { jsonLines } from "./formats/json-lines.ts";
export { type CommandFacts, type CommandOptions, command } from "./node/command.ts";
export { type FileFacts, type FileOptions, file } from "./node/file.ts";
export { type HttpFacts, type HttpOptions, http } from "./node/http.ts";
export type { FromEnv } from "./node/http-request.ts";
export { type LogOptions, log } from "./node/log.ts";
export { gatherCronFacts } from "./preflight/node-facts.ts";
export { type Preflight, type PreflightOptions, preflight } from "./preflight/preflight.ts";
