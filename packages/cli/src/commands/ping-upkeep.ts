import { oneLine } from "@watch/core/internal";
import type { Command } from "commander";
import { list, mute, retry } from "../operations/ping.ts";
import { openProject } from "../operations/project.ts";
import { testSinks } from "../operations/sinks.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { muteNote, openPingNote, undeliveredNote } from "../terminal/ping-notes.ts";
import { troubleShower } from "../terminal/trouble.ts";

export function declareUpkeep(ping: Command): void {
  ping
    .command("mute")
    .summary("hold new pings for a time")
    .description("Hold new pings and reminders. When the mute ends, what is still open is sent.")
    .argument("<name>", "the watch")
    .requiredOption("--for <duration>", "how long; 0 lifts the mute", duration)
    .option("--key <key>", "only this key, or with a final * every key that starts so")
    .addHelpText("after", example("watchctl ping mute deploy --for 2h --key 'disk*'"))
    .action(async (name: string, flags: SharedFlags & { for: string; key?: string }) => {
      const muted = await mute(openProject(flags), name, flags, { listen: troubleShower });
      await show(flags, muted, ({ mutes }) => lines(mutes.map(muteNote), "Nothing is muted."));
    });

  ping
    .command("list")
    .summary("show open pings, mutes and what is undelivered")
    .description("Show open pings, mutes and what is undelivered. It only reads.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping list deploy --json"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await list(openProject(flags), name), ({ openPings, mutes, undelivered }) =>
        lines(
          [...openPings.map(openPingNote), ...mutes.map(muteNote), ...undelivered.map(undeliveredNote)],
          "Nothing is open, muted or undelivered.",
        ),
      );
    });

  ping
    .command("retry")
    .summary("send again what a sink refused")
    .description(
      "Queue again what a sink refused, as after its URL is corrected. It exits 1 if any still fails.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping retry deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const left = await retry(openProject(flags), name);
      if (left.undelivered.some(({ error }) => error !== null)) exitWith(REFUSED);
      await show(flags, left, () => lines(left.undelivered.map(undeliveredNote), "Nothing is undelivered."));
    });

  ping
    .command("test")
    .summary("send a test message to each sink")
    .description("Send one test message straight to each sink. It stores nothing, and exits 1 if any fails.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping test deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const tested = await testSinks(openProject(flags), name);
      if (tested.sinks.some(({ delivered }) => !delivered)) exitWith(REFUSED);
      await show(flags, tested, ({ sinks }) =>
        lines(
          sinks.map(({ sink, error }) => `${sink}: ${error === null ? "delivered" : `FAILED: ${error}`}`),
        ),
      );
    });
}

function lines(notes: readonly string[], otherwise = ""): string {
  return notes.map((note) => oneLine(note, 1000)).join("\n") || otherwise;
}
