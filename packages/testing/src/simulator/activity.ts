import { drained } from "../virtual-clock.ts";

/** How long, in real time, the consumer's code may take before it is taken to hang and virtual time goes on. */
const HANG_TIMEOUT = 2000;

/** Captured at import, so that a test runner's fake timers cannot stall the simulator. */
const { setTimeout: after, clearTimeout: cancel } = globalThis;

/** The consumer's code that is running. It may be waiting on real I/O, so virtual time waits for it. */
export class Activity {
  readonly #running = new Set<Promise<unknown>>();

  track<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const result = (async () => work())();
    const settled = result.catch(() => undefined).finally(() => this.#running.delete(settled));
    this.#running.add(settled);
    return result;
  }

  /** Stops waiting for what is running, because it is known to wait on virtual time, or on nothing. */
  abandon(): void {
    this.#running.clear();
    this.#stopWaiting?.();
  }

  #stopWaiting: (() => void) | undefined;

  async settle(): Promise<void> {
    for (await drained(); this.#running.size > 0; await drained()) {
      const timer = after(() => this.abandon(), HANG_TIMEOUT);
      await new Promise<unknown>((resolve) => {
        this.#stopWaiting = () => resolve(undefined);
        void Promise.race(this.#running).then(resolve);
      });
      cancel(timer);
    }
  }
}
