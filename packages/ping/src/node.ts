export { slack } from "./sinks/slack-socket.ts";
