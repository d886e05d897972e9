import type { Clock } from "./clock.ts";
import { formatDuration } from "./duration.ts";
import { WatchError } from "./error.ts";

interface Limit {
  what: string;
  timeout: number;
  clock: Clock;
  signal?: AbortSignal | undefined;
}

/**
 * Runs work that may never settle. At the timeout, or when `signal` aborts, the work's own signal
 * is aborted and the promise rejects at once, whether or not the work takes notice.
 */
export function within<Value>(
  limit: Limit,
  work: (signal: AbortSignal) => Value | Promise<Value>,
): Promise<Value> {
  return withinLazily(limit, ({ signal }) => work(signal));
}

/** `within` for hot paths: the work gets a `Cutoff`, so no signal is made unless it asks for one. */
export function withinLazily<Value>(
  limit: Limit,
  work: (cutoff: Cutoff) => Value | Promise<Value>,
): Promise<Value> {
  const { what, timeout, clock, signal } = limit;
  return new Promise<Value>((resolve, reject) => {
    const cutoff = new Cutoff();
    const fail = (thrown: unknown) => {
      cancelTimer();
      listening?.remove();
      reject(thrown);
    };
    const stop = () => cutOff(cutoff, fail, new WatchError("stopped", `${what} was stopped.`));
    const cancelTimer = clock.after(timeout, () =>
      cutOff(cutoff, fail, new WatchError("timeout", `${what} timed out after ${formatDuration(timeout)}.`)),
    );
    const aborts = signal && abortsOf(signal);
    const listening = aborts?.add(stop);
    if (aborts?.aborted) return stop();
    try {
      Promise.resolve(work(cutoff)).then((value) => {
        cancelTimer();
        listening?.remove();
        resolve(value);
      }, fail);
    } catch (thrown) {
      fail(thrown);
    }
  });
}

function cutOff(cutoff: Cutoff, fail: (error: WatchError) => void, error: WatchError): void {
  fail(error);
  cutoff.cut(error);
}

/** An `AbortController` for hot paths. A signal is costly to make, so one is made only for work that asks for it. */
export class Cutoff {
  #reason: WatchError | undefined;
  #controller: AbortController | undefined;
  #listeners: ((reason: WatchError) => void)[] | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** Calls `listener` when the work is cut off, or at once if it has been. */
  listen(listener: (reason: WatchError) => void): void {
    if (this.#reason) listener(this.#reason);
    else if (this.#listeners) this.#listeners.push(listener);
    else this.#listeners = [listener];
  }

  cut(reason: WatchError): void {
    this.#reason ??= reason;
    this.#controller?.abort(reason);
    for (const listener of this.#listeners?.splice(0) ?? []) listener(reason);
  }
}

/**
 * What is known of a signal. Node 20 gives every signal a hidden class of its own, so with thousands of them even
 * reading `aborted` is slow, and pushes the rest of the program out of V8's property cache.
 */
class Aborts {
  aborted: boolean;
  /** A ring, since a `Set` that gains and loses one member at each poll is rebuilt each time. */
  readonly #ring = new Listening(ignore);

  constructor(signal: AbortSignal) {
    this.aborted = signal.aborted;
    signal.addEventListener("abort", () => this.#abort());
  }

  add(listener: () => void): Listening {
    return new Listening(listener, this.#ring);
  }

  #abort(): void {
    this.aborted = true;
    for (let first = this.#ring.next; first !== this.#ring; first = this.#ring.next) {
      first.remove();
      first.listener();
    }
  }
}

class Listening {
  next: Listening = this;
  #previous: Listening = this;

  constructor(
    readonly listener: () => void,
    before?: Listening,
  ) {
    if (!before) return;
    this.next = before;
    this.#previous = before.#previous;
    before.#previous.next = this;
    before.#previous = this;
  }

  remove(): void {
    this.#previous.next = this.next;
    this.next.#previous = this.#previous;
    this.next = this;
    this.#previous = this;
  }
}

const ignore = () => undefined;

const known = new WeakMap<AbortSignal, Aborts>();

/** `signal.aborted` for hot paths. */
export function isAborted(signal: AbortSignal): boolean {
  return abortsOf(signal).aborted;
}

/** Listens for an abort. A signal gets one real listener, since those are slow to add and Node warns past ten. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return ignore;
  const listening = abortsOf(signal).add(listener);
  return () => listening.remove();
}

function abortsOf(signal: AbortSignal): Aborts {
  let aborts = known.get(signal);
  if (!aborts) {
    aborts = new Aborts(signal);
    known.set(signal, aborts);
  }
  return aborts;
}
