import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import { type Probe, poll } from "@watch/probe";
import type { Result } from "neverthrow";
import { adopt, endedError } from "../decide/arming.ts";
import { mustCatchUp } from "../decide/poll.ts";
import type { Runbook } from "../model/runbook.ts";
import { type RunOptions, shieldListeners } from "../ports/options.ts";
import { EvidenceStore } from "./evidence.ts";
import { Guard } from "./guard.ts";
import { Interventions } from "./intervene.ts";
import { syncLedger, takeUp } from "./ledger.ts";
import { Meter } from "./meter.ts";
import { Passes } from "./pass.ts";
import { Poller } from "./poller.ts";
import type { ReadProbe } from "./standing.ts";
import { Writer } from "./writer.ts";

/** The working parts of one watch. This file puts them together, and each is given only what it uses. */
export interface OpenWatch {
  readonly writer: Writer;
  readonly poller: Poller;
  readonly passes: Passes;
  readonly meter: Meter;
  readonly guard: Guard;
  readonly interventions: Interventions;
}

/** `signal` is aborted when the watch stops. */
export function assemble(
  runbook: Runbook,
  options: RunOptions,
  writer: Writer,
  signal: AbortSignal,
): OpenWatch {
  const { clock } = writer;
  const evidence = new EvidenceStore(writer);
  const metrics = () => evidence.metrics(clock.now(), runbook.latency);
  const catchesUp = (probe: Probe) =>
    probe.kind === "stream" &&
    Object.entries(runbook.checks).some(
      ([check, its]) => its === probe && mustCatchUp(writer.book, check, clock.now()),
    );
  const wantsFormer = () => {
    const { edition, tracks } = writer.book.gate;
    return !edition || Object.values(tracks).some(({ upgraded }) => upgraded);
  };
  const read: ReadProbe = (probe, cursor, dir = options.host?.dir) =>
    poll(probe, { clock, signal, dir, cursor, metrics, wantsFormer, catchUp: catchesUp(probe) });
  const poller = new Poller(runbook, writer, read, signal, options.env);
  const meter = new Meter(runbook, writer, evidence, options.onError);
  const guard = new Guard(runbook, writer, read, options.host);
  return {
    writer,
    meter,
    guard,
    poller,
    passes: new Passes({ runbook, writer, poller, read, meter, signal, options }),
    interventions: new Interventions({ runbook, writer, read, guard, poller, options }),
  };
}

/** Opens a watch for a short edit, whether or not another process is running it. A disarmed one is refused. */
export function editWatch<Value>(
  runbook: Runbook,
  given: RunOptions,
  edit: (watch: OpenWatch) => Promise<Value>,
): Promise<Result<Value, WatchError>> {
  return toResult(async () => {
    const options = shieldListeners(given);
    const { store, clock = systemClock, onEvent, signal = new AbortController().signal } = options;
    const writer = await Writer.open({ store, watch: runbook.name, clock, onEvent });
    if (writer.book.end?.event === "gone") throw endedError(runbook.name, writer.book.end);

    await takeUp(writer, runbook, (book, now) => adopt(book, runbook, now));
    const value = await edit(assemble(runbook, options, writer, signal));
    if (writer.book.edits.length > 0) await syncLedger(writer, runbook);
    return value;
  });
}
