import { type Clock, systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { adopt, endedError } from "../decide/arming.ts";
import type { Runbook } from "../model/runbook.ts";
import { type RunOptions, shieldListeners } from "../ports/options.ts";
import { EvidenceStore } from "./evidence.ts";
import { type LedgerLocation, syncLedger } from "./ledger.ts";
import { Poller } from "./poller.ts";
import { Writer } from "./writer.ts";

/** Opens a watch for a short edit, whether or not another process is running it. A disarmed one is refused. */
export function editWatch<Value>(
  runbook: Runbook,
  given: RunOptions,
  edit: (run: Run) => Promise<Value>,
): Promise<Result<Value, WatchError>> {
  return toResult(async () => {
    const options = shieldListeners(given);
    const { store, clock = systemClock, onEvent, signal = new AbortController().signal } = options;
    const writer = await Writer.open({ store, watch: runbook.name, clock, onEvent });
    const run = createRun(runbook, options, writer, signal);
    if (writer.book.end?.event === "gone") throw endedError(runbook.name, writer.book.end);

    await writer.update((book, now) => ({ book: adopt(book, runbook, now) }));
    if (!writer.book.hasLedger) await syncLedger(run);
    const value = await edit(run);
    if (writer.book.edits.length > 0) await syncLedger(run);
    return value;
  });
}

/** What a poll or a pass has to work with. */
export interface Run {
  readonly runbook: Runbook;
  readonly options: RunOptions;
  readonly clock: Clock;
  readonly writer: Writer;
  readonly home: LedgerLocation;
  readonly poller: Poller;
  readonly evidenceStore: EvidenceStore;
  /** Aborted when the watch stops. */
  readonly signal: AbortSignal;
}

export function createRun(runbook: Runbook, options: RunOptions, writer: Writer, signal: AbortSignal): Run {
  const home = { store: options.store, watch: runbook.name, rules: runbook.rules, epoch: writer.epoch };
  return {
    runbook,
    options,
    clock: options.clock ?? systemClock,
    writer,
    home,
    poller: new Poller(),
    evidenceStore: new EvidenceStore(home),
    signal,
  };
}
