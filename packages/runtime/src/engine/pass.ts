import { WatchError } from "@watch/core";
import { formatTime } from "@watch/core/internal";
import type { Row } from "@watch/measure";
import { err, ok, type Result } from "neverthrow";
import {
  type Closed,
  closePass,
  type Findings,
  type Opened,
  openPass,
  type PassOutcome,
  reservePass,
  wokenByFreshPoll,
} from "../decide/pass.ts";
import { type Reconciled, withLedgerIfHarmless } from "../decide/reconcile.ts";
import { limitSpend } from "../decide/spend.ts";
import { bindingLines } from "../decide/standing.ts";
import { fireTimers } from "../decide/timers.ts";
import type { Bookkeeping, Lease } from "../model/bookkeeping.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import { pruneIfDue, syncLedger, updateWithLedger } from "./ledger.ts";
import type { Meter } from "./meter.ts";
import type { Poller } from "./poller.ts";
import { judgeDispatches, measureConditions, type ReadProbe, readCitedDocuments } from "./standing.ts";
import type { Writer } from "./writer.ts";

/** A pass that is ready to act. */
export interface OpenPass extends Opened, Pick<Findings, "ledger" | "remeasured"> {
  /** Whether the heartbeat fired for it. */
  beat: boolean;
}

interface Parts {
  runbook: Runbook;
  writer: Writer;
  poller: Poller;
  read: ReadProbe;
  meter: Meter;
  /** Aborted when the watch stops. */
  signal: AbortSignal;
  options: Pick<RunOptions, "host" | "onWake">;
}

/** Opens and closes one watch's passes. Every way of driving a pass goes through these two methods. */
export class Passes {
  constructor(private readonly parts: Parts) {}

  /** The steps before acting, in their fixed order. `force` lets an agent take over another's pass. */
  async open(holder: Lease["holder"], force = false): Promise<Result<OpenPass, WatchError>> {
    const { runbook, writer, options } = this.parts;
    const polls = this.parts.poller.finished;
    const held = await this.#limitSpend();
    if (held) return err(held);

    const token = Math.random().toString(36).slice(2, 12);
    const leaseFrom = (now: number) => ({ holder, token, until: now + runbook.timeout });
    const { continuing } =
      holder === "agent"
        ? await writer.update((book, now) => reservePass(book, leaseFrom(now), force))
        : { continuing: false };

    const unseen = !options.onWake && runbook.tickCmd === undefined;
    const { beat } = await writer.update((book, now) => fireTimers(book, runbook, now));
    const opened = await (await this.#find(polls)).asyncMap(async (found) => {
      const { opened } = await writer.update((book, now) =>
        openPass(book, runbook, found, { ...leaseFrom(now), continuing, unseen }, now),
      );
      return opened && { ...opened, ledger: found.ledger, remeasured: found.remeasured, beat };
    });
    if (opened.isOk() && opened.value) return ok(opened.value);
    if (holder === "agent") await this.close(token, { type: "abandoned" });
    return err(opened.isErr() ? opened.error : notBegun(runbook.name));
  }

  /** The steps after acting. */
  async close(token: string | undefined, outcome: PassOutcome): Promise<Result<Closed, WatchError>> {
    const { runbook, writer, meter } = this.parts;
    const { closed, save } = await this.#commitClose(token, outcome);
    const { wake, quiet } = closed.unwrapOr({ wake: null, quiet: false });
    const completed = closed.isOk() && outcome.type === "completed";
    if (wake) meter.add(askRow(runbook.name, wake, completed, writer.clock.now()));
    await meter.flush();
    if (completed && (save || (await syncLedger(writer, runbook)).isOk()))
      await pruneIfDue(writer, runbook, quiet);
    return closed;
  }

  /** What a handler asked for reaches the ledger only after it is committed. A pass that ran none may write both at once. */
  #commitClose(
    token: string | undefined,
    outcome: PassOutcome,
  ): Promise<ReturnType<typeof closePass> & Pick<Reconciled, "save">> {
    const { runbook, writer } = this.parts;
    const close = (book: Bookkeeping, now: number) => closePass(book, runbook, token, outcome, now);
    const { wake, lease } = writer.book;
    if (wake || lease?.holder !== "process" || outcome.type !== "completed") return writer.update(close);
    return updateWithLedger(writer, runbook, (book, now, sync) =>
      withLedgerIfHarmless(book, close(book, now), sync),
    );
  }

  async #limitSpend(): Promise<WatchError | undefined> {
    const { runbook, writer, meter } = this.parts;
    const { maxSpend } = runbook;
    if (maxSpend === undefined) return undefined;
    const spent = await meter.spentToday();
    return (await writer.update((book, now) => limitSpend(book, spent, maxSpend, now))).refusal;
  }

  /** Re-derives the board, and re-measures what the standing lines cite. `polls` had finished before the pass began. */
  async #find(polls: number): Promise<Result<Findings, WatchError>> {
    const { runbook, writer, poller, read, signal, options } = this.parts;
    const fresh = poller.finished > polls || (polls > 0 && wokenByFreshPoll(writer.book, writer.clock.now()));
    if (!fresh && !writer.book.gate.ended && (Object.keys(runbook.checks).length > 0 || runbook.stopWhen))
      await poller.poll();

    const synced = await syncLedger(writer, runbook);
    if (synced.isErr()) return err(synced.error);
    const lines = bindingLines(writer.book, runbook, synced.value);
    const remeasured = {
      conditions: await measureConditions(runbook.conditions, lines, read),
      documents: await readCitedDocuments(lines, options.host),
      dispatches: await judgeDispatches(runbook.dispatches, read, writer),
    };
    return signal.aborted
      ? err(notBegun(runbook.name))
      : ok({ ledger: synced.value, remeasured, latest: poller.latest, originals: poller.originals });
  }
}

const notBegun = (watch: string) =>
  new WatchError("no-pass", `The pass on ${watch} was stopped before it began.`);

/** To the measurements, a wake is an ask on the `event` edge, and the pass that completes it is the reply. */
function askRow(
  agent: string,
  { id, openedAt }: NonNullable<Closed["wake"]>,
  served: boolean,
  now: number,
): Row {
  const reply = served && { repliedAt: formatTime(now), marker: id };
  return { type: "ask", id, agent, edge: "event", askedAt: formatTime(Math.min(openedAt, now)), ...reply };
}
