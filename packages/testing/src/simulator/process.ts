import type { Clock } from "@watch/core";
import type { Claim, Claimant, SignOfLife, Store } from "@watch/runtime";

const never = <Value>() => new Promise<Value>(() => undefined);

/** One simulated process. Once it is killed its timers never fire, and nothing that it asks of the store is done. */
export class SimulatedProcess {
  readonly store: Store;
  readonly clock: Clock;
  #dead = false;
  #held: { claim: Claim; claimant: Claimant } | undefined;
  readonly #timers = new Set<() => void>();

  constructor(store: Store, clock: Clock, predecessor: SignOfLife | undefined) {
    this.store = {
      ...store,
      claim: (watch, claimant) =>
        this.whileAlive(async () => {
          const claim = await store.claim(watch, claimant);
          if ("owner" in claim) return claim;
          this.#held = { claim, claimant };
          return { ...claim, predecessor };
        }),
      load: (...given) => this.whileAlive(() => store.load(...given)),
      commit: (...given) => this.whileAlive(() => store.commit(...given)),
      append: (...given) => this.whileAlive(() => store.append(...given)),
    };
    this.clock = {
      now: () => clock.now(),
      after: (ms, fire) => {
        if (this.#dead) return () => undefined;
        const cancel = clock.after(ms, () => {
          this.#timers.delete(cancel);
          fire();
        });
        this.#timers.add(cancel);
        return () => {
          this.#timers.delete(cancel);
          cancel();
        };
      },
    };
  }

  get dead(): boolean {
    return this.#dead;
  }

  /** Does some work and gives its result, unless the process dies first or meanwhile. */
  async whileAlive<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const value = this.#dead ? await never<Value>() : await work();
    return this.#dead ? never() : value;
  }

  /** As with `kill -9`: the kernel frees the lock, and the last sign of life is left behind. */
  async kill(): Promise<SignOfLife | undefined> {
    this.#dead = true;
    for (const cancel of this.#timers) cancel();
    const sign = this.#held?.claimant.signOfLife();
    await this.#held?.claim.release();
    return sign;
  }
}
