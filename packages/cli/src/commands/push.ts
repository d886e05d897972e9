import { orThrow, WatchError } from "@watch/core";
import { jsonOrNothing } from "@watch/core/internal";
import { pushEvent } from "@watch/runtime";
import { MAX_EVENT_BYTES } from "@watch/runtime/internal";
import type { Command } from "commander";
import { withTextStream } from "../input/text-stream.ts";
import { openWatch } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("push")
    .description("Store the JSON on standard input as one event in an inbox, and have the watch poll now.")
    .argument("<name>", "the watch")
    .argument("<check>", "its inbox")
    .option("--id <id>", "the event's id, so that pushing it again counts once")
    .addHelpText("after", example("watchctl push deploy alerts --id alert-17 < alert.json"))
    .action(async (name: string, check: string, flags: SharedFlags & { id?: string }) => {
      const { store } = await openWatch(flags, name);
      const pushed = orThrow(await pushEvent(name, check, await readEvent(), { id: flags.id, store }));
      await show(flags, pushed, () =>
        pushed.duplicate ? "An event with that id was pushed before." : `Pushed to ${check} of ${name}.`,
      );
    });
}

async function readEvent(): Promise<unknown> {
  if (process.stdin.isTTY)
    throw new WatchError("usage", "Give the event as JSON on standard input, as in `< event.json`.");
  let text = "";
  await withTextStream("-", async ({ pieces }) => {
    for await (const piece of pieces) {
      text += piece;
      if (text.length > MAX_EVENT_BYTES)
        throw new WatchError("event-too-large", "The event is over the limit of 1 MiB. Push a part of it.");
    }
  });
  const event = jsonOrNothing(text);
  if (event !== undefined) return event;
  const fault = text.trim() === "" ? "empty" : "not one JSON value";
  throw new WatchError("bad-event", `Standard input is ${fault}. Give one event, such as {"state":"down"}.`);
}
