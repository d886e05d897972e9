import type { WatchError } from "./error.ts";

/** An `AbortController` for hot paths. A signal is costly to make, so one is made only for work that asks for it. */
export class Cutoff {
  #reason: WatchError | undefined;
  #controller: AbortController | undefined;
  #listeners: ((reason: WatchError) => void)[] = [];

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** Calls `listener` when the work is cut off, or at once if it has been. */
  listen(listener: (reason: WatchError) => void): void {
    if (this.#reason) listener(this.#reason);
    else this.#listeners.push(listener);
  }

  cut(reason: WatchError): void {
    this.#reason ??= reason;
    this.#controller?.abort(reason);
    for (const listener of this.#listeners.splice(0)) listener(reason);
  }
}
