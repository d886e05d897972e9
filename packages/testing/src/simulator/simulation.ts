import {
  type Duration,
  type Line,
  linesOf,
  orThrow,
  parseDuration,
  parseLedger,
  retire,
  WatchError,
} from "@watch/core";
import { formatTime, parseTime, quote } from "@watch/core/internal";
import type { AnswerDraft, Message } from "@watch/ping";
import {
  acknowledgePing,
  answerPing,
  type Checks,
  editLedger,
  type JournalLine,
  memoryStore,
  mutePings,
  type Pushed,
  pushEvent,
  type Runbook,
  type RunningWatch,
  type RunOptions,
  readStatus,
  type SignOfLife,
  type Status,
  type Store,
  startWatch,
  type Wake,
} from "@watch/runtime";
import { LEDGER } from "@watch/runtime/internal";
import type { Result } from "neverthrow";
import { type VirtualClock, virtualClock } from "../virtual-clock.ts";
import { FakeEnvironment, type Moment } from "./environment.ts";
import type { CheckScripts, ConditionScripts, OtherScripts, SimulateOptions } from "./options.ts";
import {
  asksToApprove,
  type InterventionRun,
  interventionsIn,
  type Refused,
  refusalsIn,
} from "./outcomes.ts";
import { SimulatedProcess } from "./process.ts";
import { type TestAction, transcriptOf } from "./transcript.ts";

/** A watch on a virtual clock and the memory store, run by the real runtime. `simulate` makes one. */
export class Simulation<Given extends Checks = Checks, Condition extends string = string> {
  readonly #clock: VirtualClock;
  readonly #environment: FakeEnvironment;
  readonly #store: Store;
  readonly #happened: (JournalLine | TestAction)[] = [];
  #ledgerText = "";
  #process: SimulatedProcess | undefined;
  #watch: RunningWatch | undefined;
  #comingCrash: { during: Moment; downFor: number } | undefined;

  /** @internal */
  constructor(
    private readonly runbook: Runbook,
    private readonly options: SimulateOptions,
  ) {
    const { start } = options;
    this.#clock = virtualClock(typeof start === "string" ? orThrow(parseTime(start)) : start, () =>
      this.#environment.activity.settle(),
    );
    this.#environment = new FakeEnvironment(runbook, options, this.#clock, (moment) => this.#reached(moment));
    const store = memoryStore();
    this.#store = {
      ...store,
      commit: async (watch, writes, epoch) => {
        const committed = await store.commit(watch, writes, epoch);
        const ledger = writes.find(({ document }) => document === LEDGER);
        if (ledger && committed.outcome === "committed") this.#ledgerText = ledger.text;
        return committed;
      },
    };
  }

  get now(): Date {
    return new Date(this.#clock.now());
  }

  get journal(): JournalLine[] {
    return this.#happened.filter((line) => line.event !== "test-action");
  }

  /** Every attempt at every wake. */
  get wakes(): Wake[] {
    return this.journal.filter((line) => line.wake);
  }

  /** What reached the operator, recoveries and reminders included, each once however many sinks took it. */
  get pings(): Message[] {
    const messages = this.#environment.deliveries.flatMap(
      ({ message }): Message[] => message.items ?? [message],
    );
    return [...new Map(messages.map((message) => [message.id, message])).values()];
  }

  /** Each time that a sink accepted a message. */
  get deliveries(): { sink: string; message: Message; at: string }[] {
    return this.#environment.deliveries.map((delivery) => ({ ...delivery, at: formatTime(delivery.at) }));
  }

  /** The interventions that ran. */
  get interventions(): InterventionRun[] {
    return interventionsIn(this.journal);
  }

  /** The interventions, lines and pings that were refused. */
  get refusals(): Refused[] {
    return refusalsIn(this.journal);
  }

  get ledger(): Line[] {
    return linesOf(orThrow(parseLedger(this.#ledgerText, this.runbook.rules)));
  }

  get ledgerText(): string {
    return this.#ledgerText;
  }

  /** What happened, a line each, fit for a snapshot. */
  get transcript(): string {
    return transcriptOf(this.#happened);
  }

  async status(): Promise<Status> {
    return orThrow(await readStatus(this.runbook.name, { store: this.#store, clock: this.#clock }));
  }

  /** Changes what checks and conditions give from now on. The watch sees it at its next poll. */
  set(scripts: CheckScripts<Given> & ConditionScripts<Condition> & OtherScripts): void {
    this.#environment.set(scripts);
  }

  /** Lets time pass. It throws what `act` threw meanwhile, unless `onThrow` is `"retry"`. */
  async advance(by: Duration): Promise<void> {
    await this.#clock.advance(by);
    const thrown = this.#environment.thrown.splice(0);
    if (thrown.length > 0 && this.options.onThrow !== "retry") throw thrown[0];
  }

  /** Kills the process, now or at the next such moment, and starts another after `downFor`. */
  async crash({ during, downFor = "0s" }: { during?: Moment; downFor?: Duration } = {}): Promise<void> {
    const down = orThrow(parseDuration(downFor));
    if (during) this.#comingCrash = { during, downFor: down };
    else await this.#kill("crash", down);
    await this.advance("0s");
  }

  /** Polls now. */
  async trigger(name?: string): Promise<void> {
    this.#watch?.trigger(name);
    await this.advance("0s");
  }

  /** Pushes an event to an inbox, as another process would. */
  push(
    check: keyof Given & string,
    event: unknown,
    { id }: { id?: string } = {},
  ): Promise<Result<Pushed, WatchError>> {
    return this.#fromAnotherProcess((runbook, { store, clock }) =>
      pushEvent(runbook, check, event, { id, store, clock }),
    );
  }

  /**
   * Answers an ask, named by its id, by its key, or by the action that it would approve. The last two
   * stand for the last such ask that was delivered.
   *
   * @example await sim.answer({ action: "rollback", subject: "api" }, { option: "yes" });
   */
  answer(
    ping: string | { action: string; subject?: string },
    reply: Omit<AnswerDraft, "by"> & { by?: string },
  ): Promise<Result<void, WatchError>> {
    const id =
      typeof ping === "string"
        ? (this.pings.findLast(({ type, key }) => type === "ask" && key === ping)?.id ?? ping)
        : (this.pings.findLast((message) => asksToApprove(message, ping))?.id ?? ping.action);
    return this.#fromAnotherProcess((runbook, options) =>
      answerPing(runbook, id, { by: "operator", ...reply }, options),
    );
  }

  acknowledge(ping: string): Promise<Result<void, WatchError>> {
    return this.#fromAnotherProcess((runbook, options) =>
      acknowledgePing(runbook, ping, "operator", options),
    );
  }

  mute(length: Duration, key?: string): Promise<Result<void, WatchError>> {
    return this.#fromAnotherProcess((runbook, options) => mutePings(runbook, { for: length, key }, options));
  }

  /** Edits `ledger.md` as a person would, behind the watch's back. */
  async editLedger(edit: (text: string) => string): Promise<void> {
    const old = await this.#store.load(this.runbook.name, LEDGER);
    await this.#store.commit(this.runbook.name, [
      { document: LEDGER, text: edit(old?.text ?? ""), version: old?.version },
    ]);
  }

  /** Retires a line, as `watchctl ledger retire` does. */
  async retire(key: string, { by = "operator" }: { by?: string } = {}): Promise<void> {
    const { name: watch, rules } = this.runbook;
    orThrow(
      await editLedger(watch, (ledger) => retire(ledger, key, { by }, this.now, rules), {
        store: this.#store,
        rules,
      }),
    );
  }

  /** Has a sink, or every sink, fail until `sinkUp`. */
  sinkDown(name?: string): void {
    for (const sink of this.#sinksNamed(name)) this.#environment.sinksDown.add(sink);
  }

  sinkUp(name?: string): void {
    for (const sink of this.#sinksNamed(name)) this.#environment.sinksDown.delete(sink);
  }

  /** @internal Starts a process, if none is running. */
  async start(predecessor?: SignOfLife): Promise<void> {
    if (this.#process) return;
    const proc = new SimulatedProcess(this.#store, this.#clock, predecessor);
    this.#process = proc;
    const started = await this.#environment.activity.track(() =>
      startWatch(this.#environment.runbookFor(proc), this.#runOptions(proc)),
    );
    if (started.isOk()) this.#watch = started.value;
    else if (started.error.code !== "ended") throw started.error;
  }

  #runOptions(proc: SimulatedProcess): RunOptions {
    const { deps, env = {} } = this.options;
    return {
      store: proc.store,
      clock: proc.clock,
      deps,
      env,
      host: this.#environment.hostFor(proc),
      onEvent: (line) => this.#happened.push(line),
    };
  }

  /** Acts from a process of its own, as `watchctl` does. */
  async #fromAnotherProcess<Value>(
    act: (runbook: Runbook, options: RunOptions) => Promise<Value>,
  ): Promise<Value> {
    const proc = new SimulatedProcess(this.#store, this.#clock, undefined);
    const result = await act(this.#environment.runbookFor(proc), this.#runOptions(proc));
    await this.advance("0s");
    return result;
  }

  #reached(moment: Moment): void {
    if (this.#comingCrash?.during !== moment) return;
    const { downFor } = this.#comingCrash;
    this.#comingCrash = undefined;
    void this.#kill(`crash in mid-${moment}`, downFor);
  }

  async #kill(text: string, downFor: number): Promise<void> {
    const proc = this.#process;
    if (!proc) return;
    this.#process = this.#watch = undefined;
    this.#happened.push({ event: "test-action", at: formatTime(this.#clock.now()), text });
    this.#environment.activity.abandon();
    const sign = await proc.kill();
    this.#clock.after(
      downFor,
      () => void this.start(sign).catch((thrown) => this.#environment.thrown.push(thrown)),
    );
  }

  #sinksNamed(name: string | undefined): string[] {
    const names = this.#environment.sinks.map((sink) => sink.name);
    if (name === undefined || names.includes(name)) return name === undefined ? names : [name];
    throw new WatchError(
      "bad-script",
      `The runbook has no sink ${quote(name)}. It has: ${names.join(", ")}.`,
    );
  }
}
