import { type Call, type Evidence, isStep } from "./evidence.ts";
import type { RowOf } from "./row.ts";
import { compareUsd, sumUsd, type Usd } from "./usd.ts";

export const DIMENSIONS = ["world", "agent", "model", "ask", "hop"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export interface Item {
  /** `null` gathers the spend that names no ask, or no hop. */
  name: string | null;
  /** The sum of its `spends`. It is not the whole cost if there are `unpriced` calls. */
  usd: Usd;
  spends: number;
  /** How many calls have an unknown price, if any has. */
  unpriced?: number;
  /** For a hop: how often it ran, for how long in all, and how often it ended badly. */
  hops?: { runs: number; ms: number; failed: number };
}

/** The spend by one dimension, dearest first. The items add up to `total` exactly, across all worlds. */
export function itemise(evidence: Evidence, by: Dimension): { by: Dimension; total: Usd; items: Item[] } {
  const steps = by === "hop" ? evidence.hops.filter(isStep) : [];
  const hopsByAsk = groupBy(steps, ({ ask }) => ask);
  const nameOf = (spend: Call) =>
    by === "world"
      ? evidence.worldOf(spend)
      : by === "hop"
        ? (spend.hop ?? hopDuring(spend, hopsByAsk.get(spend.ask ?? "") ?? []))
        : spend[by];
  const spends = groupBy(evidence.spends, (spend) => nameOf(spend) ?? null);
  const unknown = groupBy(evidence.unpricedCalls(), (call) => nameOf(call) ?? null);
  const hops = groupBy<RowOf<"hop">, string | null>(steps, ({ name }) => name);

  const items = [...new Set([...spends.keys(), ...unknown.keys(), ...hops.keys()])].map((name): Item => {
    const own = spends.get(name) ?? [];
    const unpriced = unknown.get(name)?.length;
    const runs = hops.get(name);
    const timing = runs && {
      runs: runs.length,
      ms: Number(sumUsd(runs.map(({ ms }) => String(ms)))),
      failed: runs.filter(({ ok }) => !ok).length,
    };
    return {
      name,
      usd: sumUsd(own.map(({ usd }) => usd)),
      spends: own.length,
      ...(unpriced && { unpriced }),
      ...(timing && { hops: timing }),
    };
  });
  items.sort((a, b) => compareUsd(b.usd, a.usd) || ((a.name ?? "") < (b.name ?? "") ? -1 : 1));
  return { by, total: sumUsd(items.map(({ usd }) => usd)), items };
}

/** A spend that names no hop belongs to the shortest one of its ask that was running at the time. */
function hopDuring({ at }: Call, hops: readonly RowOf<"hop">[]): string | undefined {
  const running = hops.filter(({ startedAt, ms }) => {
    const into = Date.parse(at) - Date.parse(startedAt);
    return into >= 0 && into <= ms;
  });
  return running.sort((a, b) => a.ms - b.ms || (a.name < b.name ? -1 : 1))[0]?.name;
}

function groupBy<Value, Key>(values: readonly Value[], keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return groups;
}
