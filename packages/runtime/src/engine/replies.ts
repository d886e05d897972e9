import { type Clock, systemClock, WatchError } from "@watch/core";
import { hideSecrets, MINUTE, messageOf, onAbort, SECOND, within } from "@watch/core/internal";
import type { AnswerChannel, Message, Reply, ReplyResult, Sink } from "@watch/ping";
import { isOfWatch } from "@watch/ping/internal";
import { type Channel, findAsk, NOT_OPEN, takeReply } from "../decide/replies.ts";
import { environmentOf, type RunOptions, type StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { pause } from "./scheduler.ts";
import { loadBookkeeping } from "./stored-bookkeeping.ts";
import { Writer } from "./writer.ts";

/**
 * Receiving replies. A service hands each reply to only one reader, so whichever process gets it stores it for any
 * watch in its store, with no runbook. That is why no process has to be elected to listen.
 */

const FETCH_TIMEOUT = 10 * SECOND;

const watchesOf = async (store: Store, ask: string) =>
  (await store.list()).filter((watch) => isOfWatch(ask, watch));

export async function loadAsk(
  id: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Message | undefined> {
  for (const watch of await watchesOf(store, id)) {
    const { book } = await loadBookkeeping(store, watch);
    const ask = book && findAsk(book, id, clock.now());
    if (ask) return ask;
  }
  return undefined;
}

/** Stores a reply with the watch whose ask it names, if the store has one. */
export async function storeReply(
  channel: Channel,
  reply: Reply,
  { store, clock = systemClock }: StoreOptions,
): Promise<{ watch: string; receipt: ReplyResult } | undefined> {
  for (const watch of await watchesOf(store, reply.ask)) {
    const writer = await Writer.open({ store, watch, clock });
    const { receipt } = await writer.update((book, now) => takeReply(book, channel, reply, now));
    if (receipt) return { watch, receipt };
  }
  return undefined;
}

export interface Listener extends Pick<RunOptions, "store" | "clock" | "env" | "onError"> {
  /** Hears that an answer to this watch was stored. */
  onAnswer?(watch: string): void;
}

/** One connection to a service, shared by every watch in this process that would open the same one. */
class Connection {
  readonly listeners = new Map<unknown, Listener>();
  readonly closing = new AbortController();
  /** The `receive` that is running. */
  running: Promise<void> | undefined;
  staying = false;

  constructor(
    private readonly sink: string,
    private readonly channel: AnswerChannel,
    private readonly env: ReturnType<typeof environmentOf>,
    private readonly clock: Clock,
  ) {}

  async fetchOnce(): Promise<void> {
    const limit = { what: "It", timeout: FETCH_TIMEOUT, clock: this.clock, signal: this.closing.signal };
    await within(limit, (signal) => this.#receive(false, signal)).catch((thrown) => this.#report(thrown));
  }

  async stay(): Promise<void> {
    const { signal } = this.closing;
    for (let failures = 0; !signal.aborted; ) {
      const began = this.clock.now();
      let wait: number;
      try {
        wait = (await this.#receive(true, signal))?.afterMs ?? 0;
        failures = 0;
      } catch (thrown) {
        // A socket that held for this long was working, so its failure is a new one.
        if (this.clock.now() - began > 5 * MINUTE) failures = 0;
        if (failures === 0) this.#report(thrown);
        wait = Math.min(MINUTE, SECOND * 2 ** failures++);
      }
      if (!signal.aborted)
        await pause(this.clock, Math.max(wait, Math.min(SECOND, began + SECOND - this.clock.now())), signal);
    }
  }

  #receive(wait: boolean, signal: AbortSignal) {
    const { env, clock } = this;
    return this.channel.receive({ take: (reply) => this.#take(reply), wait, env, clock, signal });
  }

  async #take(reply: Reply): Promise<ReplyResult> {
    const listeners = [...this.listeners.values()];
    if (listeners.length === 0) throw new WatchError("stopped", "The watch was stopped.");
    for (const store of new Set(listeners.map(({ store }) => store))) {
      const taken = await storeReply(this.channel, reply, { store, clock: this.clock });
      if (!taken) continue;
      if (taken.receipt.counted) for (const { onAnswer } of listeners) onAnswer?.(taken.watch);
      return taken.receipt;
    }
    return NOT_OPEN;
  }

  #report(thrown: unknown): void {
    if (this.closing.signal.aborted) return;
    const message = `Answers cannot be read through ${this.sink}, and that is being retried. ${hideSecrets(messageOf(thrown))}`;
    const [first] = this.listeners.values();
    first?.onError?.(new WatchError("receive-failed", message));
  }
}

const connections = new Map<string, Connection>();

function join(sink: string, channel: AnswerChannel, id: unknown, listener: Listener) {
  const env = environmentOf(listener);
  const key = `${channel.service} ${channel.connection(env)}`;
  const connection =
    connections.get(key) ?? new Connection(sink, channel, env, listener.clock ?? systemClock);
  connections.set(key, connection);
  const isNew = !connection.listeners.has(id);
  connection.listeners.set(id, listener);
  const leave = () => {
    if (!connection.listeners.delete(id) || connection.listeners.size > 0) return;
    connections.delete(key);
    connection.closing.abort();
  };
  return { connection, isNew, leave };
}

/** Receives replies through these sinks until the signal aborts. A second call with the same signal adds nothing. */
export function listen(sinks: readonly Sink[], listener: Listener, until: AbortSignal): void {
  for (const { name, answerChannel: answers } of sinks) {
    if (!answers || until.aborted) continue;
    const { connection, isNew, leave } = join(name, answers, until, listener);
    if (isNew) onAbort(until, leave);
    if (connection.staying) continue;
    connection.staying = true;
    connection.running = Promise.resolve(connection.running).then(() => connection.stay());
  }
}

/** Takes the replies that a sink's service is holding, unless this process is listening there anyway. */
export async function fetchReplies(
  { name, answerChannel: answers }: Sink,
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  if (!answers) return;
  const { connection, leave } = join(name, answers, listener, listener);
  if (connection.staying) return leave();
  connection.running ??= connection.fetchOnce().finally(() => {
    if (!connection.staying) connection.running = undefined;
  });
  await new Promise<void>((resolve) => {
    const unlisten = onAbort(signal, resolve);
    void connection.running?.finally(unlisten).then(resolve);
  });
  leave();
}
