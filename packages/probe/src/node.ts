export { type CommandFacts, type CommandOptions, command } from "./node/command.ts";
export { type HttpFacts, type HttpOptions, http } from "./node/http.ts";
export type { FromEnv } from "./node/http-request.ts";
