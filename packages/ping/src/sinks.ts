export { consoleSink } from "./sinks/console.ts";
export { discord } from "./sinks/discord.ts";
export { type NtfyOptions, ntfy } from "./sinks/ntfy.ts";
export type { SinkOptions } from "./sinks/settings.ts";
export { slack } from "./sinks/slack.ts";
export { telegram } from "./sinks/telegram.ts";
export { type WebhookOptions, webhook } from "./sinks/webhook.ts";
