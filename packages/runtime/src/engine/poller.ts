import type { Json, Measured, Reading } from "@watch/core";
import { own, SECOND } from "@watch/core/internal";
import { metricsOf } from "@watch/measure";
import { type Probe, poll } from "@watch/probe";
import { type Poll, takePoll } from "../decide/poll.ts";
import { holds } from "../decide/standing.ts";
import { lookForLifts } from "./standing.ts";
import type { Run } from "./watch.ts";

/** Runs one of a runbook's probes, with the watch's clock, folder and metrics. */
export function pollProbe(
  { clock, signal, options, evidenceStore, runbook }: Run,
  probe: Probe,
  cursor?: Json,
): Promise<Reading> {
  const metrics = async () => {
    const { evidence, earlier } = await evidenceStore.read(clock.now());
    return metricsOf(evidence, clock.now(), { earlier, latency: runbook.latency });
  };
  return poll(probe, { clock, signal, dir: options.host?.dir, cursor, metrics });
}

const LOOK_FOR_LIFTS_EVERY = 30 * SECOND;

/** Runs a watch's checks. A poll that is asked for while one is running joins it, so polls never overlap. */
export class Poller {
  /** The last value of each check, with its raw form, which is not stored. */
  readonly latest = new Map<string, Measured>();
  /** Set to ask for a poll that begins after now. */
  triggered = false;
  hasPolled = false;
  #lookedAt = Number.NEGATIVE_INFINITY;
  #running: Promise<void> | undefined;

  poll(run: Run): Promise<void> {
    this.#running ??= this.#poll(run).finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async #poll(run: Run): Promise<void> {
    const { runbook, writer, clock, signal } = run;
    const startedAt = clock.now();
    this.triggered = false;
    // Asked first, so that the last wake carries the state that made it hold.
    const stop = runbook.stopWhen !== undefined && holds(await pollProbe(run, runbook.stopWhen)) === true;
    const readings: Poll["readings"] = {};
    for (const [name, probe] of Object.entries(runbook.checks)) {
      const track = own(writer.book.gate.tracks, name);
      const reading = await pollProbe(run, probe, (track?.stream ?? track)?.cursor);
      if (reading.measured) this.latest.set(name, reading);
      readings[name] = reading;
    }
    if (signal.aborted) return;
    await writer.update((book, now) => takePoll(book, { startedAt, readings, stop }, now));
    this.hasPolled = true;
    if (writer.book.forbidden.length === 0 || Math.abs(startedAt - this.#lookedAt) < LOOK_FOR_LIFTS_EVERY)
      return;
    this.#lookedAt = startedAt;
    await lookForLifts(run);
  }
}
