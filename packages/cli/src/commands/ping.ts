import type { Command } from "commander";
import { example } from "../terminal/flags.ts";
import { declareAnswering } from "./ping-answer.ts";
import { declareSending } from "./ping-send.ts";
import { declareUpkeep } from "./ping-upkeep.ts";

export function declare(program: Command): void {
  const ping = program
    .command("ping")
    .summary("tell a person once, and take the answer")
    .description("Send, answer and close a watch's pings, whether or not the watch is running.")
    .addHelpText("after", example("watchctl ping test deploy", "watchctl ping list deploy"));
  declareSending(ping);
  declareAnswering(ping);
  declareUpkeep(ping);
}
