import { orThrow, systemClock, WatchError } from "@watch/core";
import { jsonOrNothing, quote, toResult } from "@watch/core/internal";
import { type Five, type MeasureOptions, measure, parseRow, type RowDraft } from "@watch/measure";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { EvidenceStore } from "../engine/evidence.ts";
import { loadBookkeeping } from "../engine/writer.ts";
import { checkName, JOURNAL } from "../model/names.ts";
import type { StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";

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
    const evidenceStore = new EvidenceStore({ store, watch: orThrow(checkName(watch)) });
    const ask =
      (await wakeThatSent(store, watch, pingOrAskId)) ??
      (await evidenceStore.findAsk(pingOrAskId, clock.now()))?.id;
    if (ask === undefined) {
      throw new WatchError(
        "unknown-ask",
        `${quote(pingOrAskId)} is neither an ask of ${watch} nor a ping that one of its wakes sent. Check the id.`,
      );
    }
    await evidenceStore.add([orThrow(parseRow({ type: "thumb", ask, up }, "The thumb"))], clock.now());
    return { ask };
  });
}

/** Adds evidence to a watch's own, from any process. If one row is wrong, none is added. */
export function recordEvidence(
  watch: string,
  rows: readonly RowDraft[],
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<void, WatchError>> {
  return toResult(() =>
    new EvidenceStore({ store, watch }).add(
      rows.map((row, index) => orThrow(parseRow(row, `Row ${index + 1}`))),
      clock.now(),
    ),
  );
}

/** The five measurements of a watch. It loads no runbook, reads no history and writes nothing. */
export function readMeasurements(
  watch: string,
  { store, clock = systemClock, latency }: StoreOptions & Pick<MeasureOptions, "latency">,
): Promise<Result<Five, WatchError>> {
  return toResult(async () => {
    const { evidence, earlier } = await new EvidenceStore({ store, watch }).read(clock.now());
    return measure(evidence, clock.now(), {
      earlier,
      latency: latency ?? (await storedLatency(store, watch)),
    });
  });
}

/** The latency classes of the runbook that the watch last ran from. */
export async function storedLatency(store: Store, watch: string): Promise<MeasureOptions["latency"]> {
  return (await loadBookkeeping(store, watch)).book?.profile.latency;
}
