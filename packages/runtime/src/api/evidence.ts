import { orThrow, systemClock, WatchError } from "@watch/core";
import { quote, toResult } from "@watch/core/internal";
import {
  type Evidence,
  type Five,
  type MeasureOptions,
  measure,
  parseRow,
  type Row,
  type RowDraft,
} from "@watch/measure";
import type { Result } from "neverthrow";
import { EvidenceStore } from "../engine/evidence.ts";
import { loadBookkeeping } from "../engine/stored-bookkeeping.ts";
import { checkName } from "../model/names.ts";
import type { StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { readJournal } from "./journal.ts";

async function wakeThatSent(store: Store, watch: string, ping: string): Promise<string | undefined> {
  for (const line of orThrow(await readJournal({ name: watch }, { store }))) {
    if (line.event === "pass" && line.id !== undefined && line.pings?.includes(ping)) return line.id;
    if (line.event === "ping" && line.id === ping && line.during !== undefined) return line.during;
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
    const { evidence, ...stored } = await loadEvidence(store, watch, clock.now());
    return measure(evidence, clock.now(), { ...stored, ...(latency && { latency }) });
  });
}

/**
 * Every row of evidence that the store still has for a watch, oldest first.
 *
 * @example itemise(new Evidence(orThrow(await readEvidence("deploy", { store }))), "world")
 */
export function readEvidence(watch: string, { store }: { store: Store }): Promise<Result<Row[], WatchError>> {
  return toResult(() => new EvidenceStore({ store, watch: orThrow(checkName(watch)) }).history());
}

/** What `measure` needs: recent evidence, earlier totals, and the latency classes of the runbook that last ran. */
export async function loadEvidence(
  store: Store,
  watch: string,
  now: number,
): Promise<{ evidence: Evidence } & MeasureOptions> {
  const { book } = await loadBookkeeping(store, watch);
  return { ...(await new EvidenceStore({ store, watch }).read(now)), latency: book?.profile.latency };
}
