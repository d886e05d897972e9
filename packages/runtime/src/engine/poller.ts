import type { Measured } from "@watch/core";
import { hideIn, isAborted, own, SECOND, secretHider } from "@watch/core/internal";
import type { Environment } from "@watch/ping";
import { pushedSince } from "../decide/inbox.ts";
import { takeLifts } from "../decide/lifts.ts";
import { type Original, withOriginals } from "../decide/originals.ts";
import { type Poll, takePoll } from "../decide/poll.ts";
import { bindingLines, holds } from "../decide/standing.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Declaring } from "../model/declared-lines.ts";
import type { Runbook } from "../model/runbook.ts";
import { hasInbox, type WithEvents, withEvents } from "./inbox.ts";
import { ledgerOf, readStoredLedger } from "./ledger.ts";
import { QUIET } from "./scheduler.ts";
import { measureConditions, type ReadProbe } from "./standing.ts";
import type { Writer } from "./writer.ts";

const LOOK_FOR_LIFTS_EVERY = 30 * SECOND;

type Outcome = typeof QUIET | undefined;

/** Runs a watch's checks. A poll that is asked for while one is running joins it, so polls never overlap. */
export class Poller {
  /** The last value of each check, with its raw form, which is not stored. */
  readonly latest = new Map<string, Measured>();
  /** Set to ask for a poll that begins after now. */
  triggered = false;
  /** How many polls this process has finished. */
  finished = 0;
  #originals: readonly Original[] = [];
  #originalEvents: WithEvents["originals"] | undefined;
  #lookedAt = Number.NEGATIVE_INFINITY;
  /** The bookkeeping as the last poll left it, if that stored nothing. */
  #left: Bookkeeping | undefined;
  #running: Promise<Outcome> | undefined;
  #peeking: Promise<unknown> | undefined;

  constructor(
    private readonly runbook: Pick<
      Runbook,
      "act" | "checks" | "matters" | "stopWhen" | "conditions" | "afterHeartbeat"
    > &
      Declaring,
    private readonly writer: Writer,
    private readonly read: ReadProbe,
    private readonly signal: AbortSignal,
    private readonly env: Environment | undefined,
  ) {}

  get originals(): readonly Original[] {
    return [...this.#originals, ...(this.#originalEvents?.(this.writer.book) ?? [])];
  }

  poll(): Promise<Outcome> {
    if (this.#running) return this.#running;
    const finished = () => {
      this.#running = undefined;
    };
    this.#running = this.#poll();
    this.#running.then(finished, finished);
    return this.#running;
  }

  /**
   * Reads the checks for an approval, after any reading that has begun. The gate does not see it, or it
   * would take a reading made a moment after an action for that action's outcome.
   */
  peek(): Promise<Poll["readings"]> {
    const peeking = Promise.allSettled([this.#running, this.#peeking]).then(async () => {
      const hide = secretHider(this.env);
      const polled = await withEvents(this.writer, await this.#readChecks(), hide);
      const readings = Object.entries(polled.readings(this.writer.book));
      return Object.fromEntries(
        readings.map(([name, reading]) => [name, hideIn(reading, hide, ["raw", "fingerprint", "at"])]),
      );
    });
    this.#peeking = peeking;
    return peeking.finally(() => {
      if (this.#peeking === peeking) this.#peeking = undefined;
    });
  }

  /** Tells an outside service that the watch is alive, if the runbook names one. */
  async afterHeartbeat(): Promise<void> {
    if (!this.runbook.afterHeartbeat) return;
    const reading = await this.read(this.runbook.afterHeartbeat);
    if (reading.measured && (reading.status ?? 0) < 400) return;
    const error = reading.measured ? `It answered ${reading.status}.` : reading.error;
    await this.writer.note([
      { event: "poll-failed", wake: false, at: reading.at, check: "afterHeartbeat", error },
    ]);
  }

  async #readChecks(): Promise<Poll["readings"]> {
    const readings: Poll["readings"] = {};
    for (const [name, probe] of Object.entries(this.runbook.checks)) {
      const track = own(this.writer.book.gate.tracks, name);
      readings[name] = await this.read(probe, (track?.stream ?? track)?.cursor);
    }
    return readings;
  }

  async #poll(): Promise<Outcome> {
    if (this.#peeking) await this.#peeking;
    const { runbook, writer, read } = this;
    const startedAt = writer.clock.now();
    const before = writer.book;
    this.triggered = false;
    // Asked first, so that the last wake carries the state that made it hold.
    const stop = runbook.stopWhen !== undefined && holds(await read(runbook.stopWhen)) === true;
    const readings = await this.#readChecks();
    const isNew = this.#keepLatest(readings);
    const hide = secretHider(this.env);
    const polled = hasInbox(writer.book) ? await withEvents(writer, readings, hide) : undefined;
    if (isAborted(this.signal)) return;
    // Before the commit, which may start a pass.
    if (isNew && runbook.act) this.#originals = withOriginals(this.#originals, Object.values(readings), hide);
    if (runbook.act) this.#originalEvents = polled?.originals;
    let undisturbed = false;
    const made = await writer.update((book, now) => {
      undisturbed = book === this.#left;
      const pushedMeanwhile = pushedSince(before, book);
      return takePoll(
        book,
        {
          startedAt,
          readings: polled?.readings(book) ?? readings,
          stop,
          hide,
          matters: runbook.matters,
          pushedMeanwhile,
        },
        now,
      );
    });
    this.finished++;
    this.#left = made.lazy ? made.book : undefined;
    if (writer.book.forbidden.length > 0 && Math.abs(startedAt - this.#lookedAt) >= LOOK_FOR_LIFTS_EVERY) {
      this.#lookedAt = startedAt;
      await this.#lookForLifts();
    }
    // A poll that stores nothing moves only the gate and the times of polls, on which no other task waits.
    return undisturbed && writer.book === this.#left ? QUIET : undefined;
  }

  /** Gives whether any reading brings something that the one before it did not. */
  #keepLatest(readings: Poll["readings"]): boolean {
    let isNew = false;
    for (const name in readings) {
      const reading = readings[name];
      if (!reading?.measured) continue;
      isNew ||= reading.fingerprint !== this.latest.get(name)?.fingerprint || !!reading.stream?.items.length;
      this.latest.set(name, reading);
    }
    return isNew;
  }

  /** Measures the conditions of the prohibitions that have refused something. */
  async #lookForLifts(): Promise<void> {
    const { runbook, writer } = this;
    const { forbidden, lease, edits } = writer.book;
    // The ledger may lack the lines of a pass until that is over, and its edits are applied.
    if (lease || edits.length > 0) return;
    const loaded = await readStoredLedger(ledgerOf(writer, runbook));
    if (loaded.isErr() || !loaded.value.stored) return;
    const lines = bindingLines(writer.book, runbook, loaded.value.ledger).filter(({ key }) =>
      forbidden.some(({ by }) => by === key),
    );
    const conditions = await measureConditions(runbook.conditions, lines, this.read);
    await writer.update((book) => takeLifts(book, forbidden, lines, conditions));
  }
}
