export { type SlackButtonOptions, slack } from "./sinks/slack-socket.ts";
