import type { Store } from "@watch/runtime";
import { DOCUMENTS } from "./documents.ts";
import { LOGS } from "./logs.ts";
import { deadOwner, OWNERS } from "./owners.ts";
import { Trial } from "./trial.ts";

export interface StoreUnderTest<Made extends Store = Store> {
  /** Makes an empty store. Each case calls it once. */
  create(): Made | Promise<Made>;
  /** Opens the same data again, as another process would. Without it, one handle plays both parts. */
  reopen?(store: Made): Store | Promise<Store>;
  /** Has an owner claim the watch and die without releasing it, and gives its epoch. Without it, takeover is not checked. */
  killOwner?(store: Made, watch: string): Promise<number>;
  /** Lets time pass. It is called up to 300 times while a case waits for news or a takeover. Default: 250 ms of real time. */
  wait?(store: Made): Promise<void>;
}

export interface StoreCase {
  name: string;
  /** Rejects, saying which promise was broken, if the store fails. */
  run(): Promise<void>;
}

/**
 * The cases that any store must pass, for any test runner.
 *
 * @example for (const { name, run } of checkStore({ create: memoryStore })) test(name, run);
 */
export function checkStore<Made extends Store>(subject: StoreUnderTest<Made>): StoreCase[] {
  const all = { ...DOCUMENTS, ...LOGS, ...OWNERS };
  const caseOf = (name: string, check: (trial: Trial, store: Made) => Promise<void>): StoreCase => ({
    name,
    async run() {
      const store = await subject.create();
      const wait = () => subject.wait?.(store) ?? new Promise<void>((resolve) => setTimeout(resolve, 250));
      const trial = new Trial(store, (await subject.reopen?.(store)) ?? store, wait);
      try {
        await check(trial, store);
      } finally {
        await trial.releaseAll();
      }
    },
  });
  const cases = Object.entries(all).map(([name, check]) => caseOf(name, check));
  const kill = subject.killOwner?.bind(subject);
  if (!kill) return cases;
  const takeover = caseOf("replaces a dead owner, and fences it", (trial, store) =>
    deadOwner(trial, (watch) => kill(store, watch)),
  );
  return [...cases, takeover];
}
