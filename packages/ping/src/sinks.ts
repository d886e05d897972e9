export { consoleSink } from "./sinks/console.ts";
export { webhook } from "./sinks/webhook.ts";
