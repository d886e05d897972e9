import { orThrow, systemClock, WatchError } from "@watch/core";
import { jsonOrNothing, quote, toResult } from "@watch/core/internal";
import { parseRow } from "@watch/measure";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import type { StoreOptions } from "../running/run.ts";
import { checkName, JOURNAL } from "../store/names.ts";
import type { Store } from "../store/store.ts";
import { Scores } from "./scores.ts";

const passLine = z.object({ event: z.literal("pass"), id: z.string(), pings: z.array(z.string()) });
const pingLine = z.object({ event: z.literal("ping"), id: z.string(), during: z.string() });

async function wakeThatSent(store: Store, watch: string, ping: string): Promise<string | undefined> {
  for await (const line of store.read(watch, JOURNAL)) {
    if (!line.includes(ping)) continue;
    const json = jsonOrNothing(line);
    const [pass, sent] = [passLine.safeParse(json).data, pingLine.safeParse(json).data];
    if (pass?.pings.includes(ping)) return pass.id;
    if (sent?.id === ping) return sent.during;
  }
  return undefined;
}

/** Records a thumb on an ask, or on the wake whose pass sent a ping, from any process. Gives the ask's id. */
export function thumbPing(
  watch: string,
  pingOrAskId: string,
  up: boolean,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<{ ask: string }, WatchError>> {
  return toResult(async () => {
    const scores = new Scores({ store, watch: orThrow(checkName(watch)) });
    const ask =
      (await wakeThatSent(store, watch, pingOrAskId)) ?? (await scores.findAsk(pingOrAskId, clock.now()))?.id;
    if (ask === undefined) {
      throw new WatchError(
        "unknown-ask",
        `${quote(pingOrAskId)} is neither an ask of ${watch} nor a ping that one of its wakes sent. Check the id.`,
      );
    }
    await scores.add([orThrow(parseRow({ type: "thumb", ask, up }, "The thumb"))], clock.now());
    return { ask };
  });
}
