import { WatchError } from "@watch/core";
import { clip } from "@watch/core/internal";
import type { Claim, Claimant, Store } from "@watch/runtime";

export const WATCH = "deploy";
const MOST_WAITS = 300;

export type Checks = Record<string, (trial: Trial) => Promise<void>>;

export function expectSame(found: unknown, expected: unknown, what: string): void {
  const [foundText, expectedText] = [found, expected].map((value) => JSON.stringify(value));
  if (foundText === expectedText) return;
  const message = `${what}: expected ${clip(String(expectedText), 200)}, but found ${clip(String(foundText), 200)}.`;
  throw new WatchError("store-check", message);
}

/** One case's store, seen through two handles. */
export class Trial {
  readonly #claims: Claim[] = [];

  constructor(
    readonly store: Store,
    readonly other: Store,
    readonly wait: () => Promise<void>,
  ) {}

  /** The two handles by turns. */
  handle(turn: number): Store {
    return turn % 2 === 0 ? this.store : this.other;
  }

  /** Writes over whatever is there, and gives the outcome. */
  async put(document: string, text: string, { store = this.store, watch = WATCH, epoch }: Writer = {}) {
    const version = (await store.load(watch, document))?.version;
    return (await store.commit(watch, [{ document, text, version }], epoch)).outcome;
  }

  async text(document: string, watch = WATCH): Promise<string | undefined> {
    return (await this.other.load(watch, document))?.text;
  }

  async lines(log: string, watch = WATCH): Promise<string[]> {
    const lines: string[] = [];
    for await (const line of this.other.read(watch, log)) lines.push(line);
    return lines;
  }

  async tryClaim({ store = this.store, watch = WATCH, ...claimant }: Claiming = {}) {
    const claim = await store.claim(watch, { signOfLife: () => undefined, changed() {}, ...claimant });
    if ("epoch" in claim) this.#claims.push(claim);
    return claim;
  }

  async claim(claiming?: Claiming): Promise<Claim> {
    const claim = await this.tryClaim(claiming);
    if ("epoch" in claim) return claim;
    throw new WatchError("store-check", `A watch with no owner was said to be owned by ${claim.owner}.`);
  }

  async eventually<Value>(what: string, look: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const found = await look();
      if (found) return found;
      await this.wait();
    }
    throw new WatchError("store-check", `Waited in vain for ${what}.`);
  }

  async releaseAll(): Promise<void> {
    await Promise.allSettled(this.#claims.map((claim) => claim.release()));
  }
}

interface Writer {
  store?: Store;
  watch?: string;
  epoch?: number;
}

type Claiming = Omit<Writer, "epoch"> & Partial<Claimant>;
