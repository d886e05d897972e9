import * as z from "zod/mini";
import { GRADES, type Row, type RowOf } from "./row.ts";
import { sumUsd } from "./usd.ts";

/** The world of a row that names none, and whose ask names none. */
const DEFAULT_WORLD = "default";

/** What a hop names as its ask when it was made outside any. */
const NO_ASK = "none";

/** A model call, with or without a price. */
export type Call = Pick<RowOf<"spend">, "ask" | "at" | "hop" | "world"> & {
  type: "spend";
  agent?: string | undefined;
  model?: string | undefined;
};

/** Whether a hop is a step that ran, rather than only the record of a call with no price. */
export const isStep = ({ unpriced, ms, detail }: RowOf<"hop">) => !unpriced || ms > 0 || detail !== undefined;

/** Rows, indexed as they arrive. Their order changes nothing. */
export class Evidence {
  readonly asks = new Map<string, RowOf<"ask">>();
  /**
   * Each reply's latest verdict. Verdicts from trials are left out: they judge a candidate, not the agent that
   * is serving.
   */
  readonly verdicts = new Map<string, RowOf<"verdict">>();
  readonly thumbs: RowOf<"thumb">[] = [];
  readonly spends: RowOf<"spend">[] = [];
  readonly hops: RowOf<"hop">[] = [];

  constructor(rows: Iterable<Row> = []) {
    for (const row of rows) this.add(row);
  }

  add(row: Row): void {
    switch (row.type) {
      case "ask":
        this.asks.set(row.id, fuller(row, this.asks.get(row.id) ?? row));
        break;
      case "verdict":
        if (!row.trial) this.verdicts.set(row.ask, later(row, this.verdicts.get(row.ask) ?? row));
        break;
      case "thumb":
        this.thumbs.push(row);
        break;
      case "spend":
        this.spends.push(row);
        break;
      case "hop":
        this.hops.push(row);
        break;
    }
  }

  /** The rows that count, without repeated asks and outdated verdicts. */
  rows(): Row[] {
    return [...this.asks.values(), ...this.verdicts.values(), ...this.thumbs, ...this.spends, ...this.hops];
  }

  /** The calls whose price is unknown. They are stored as hops, since a spend must have an amount. */
  unpricedCalls(): Call[] {
    return this.hops
      .filter(({ unpriced }) => unpriced)
      .map(({ ask, name, startedAt, model, world }) => ({
        type: "spend",
        ask: ask === NO_ASK && !this.asks.has(ask) ? undefined : ask,
        agent: this.asks.get(ask)?.agent,
        hop: name,
        at: startedAt,
        model,
        world,
      }));
  }

  worldOf(row: Row | Call): string {
    return (
      row.world ?? (row.type === "ask" ? undefined : this.asks.get(row.ask ?? "")?.world) ?? DEFAULT_WORLD
    );
  }

  /** The evidence of each world, by its name. Each is measured as if there were no other. */
  byWorld(): Map<string, Evidence> {
    const worlds = new Map<string, Evidence>();
    for (const row of this.rows()) {
      const name = this.worldOf(row);
      const world = worlds.get(name) ?? new Evidence();
      worlds.set(name, world);
      world.add(row);
    }
    return new Map([...worlds].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}

/** Picks the fuller of two rows for one ask, as when it is written once when asked and again when served. */
function fuller(a: RowOf<"ask">, b: RowOf<"ask">): RowOf<"ask"> {
  const rank = ({ repliedAt, marker }: RowOf<"ask">) => (repliedAt ? 2 : 0) + (marker ? 1 : 0);
  return a === b ? a : pick(a, b, rank(a) - rank(b) || timeOf(b.repliedAt) - timeOf(a.repliedAt));
}

/** Of two verdicts whose times cannot be ordered, the worse one counts, so that doubt never raises trust. */
function later(a: RowOf<"verdict">, b: RowOf<"verdict">): RowOf<"verdict"> {
  return a === b
    ? a
    : pick(a, b, timeOf(a.at) - timeOf(b.at) || GRADES.indexOf(a.grade) - GRADES.indexOf(b.grade));
}

const timeOf = (at: string | undefined) => (at === undefined ? 0 : Date.parse(at));
const pick = <Value>(a: Value, b: Value, lead: number) =>
  (lead === 0 ? JSON.stringify(a) < JSON.stringify(b) : lead > 0) ? a : b;

/** The totals behind the all-time measurements. Counts of separate asks can be added together. */
export const countsSchema = z.object({
  graded: z.int(),
  passed: z.int(),
  served: z.int(),
  marked: z.int(),
  thumbs: z.int(),
  thumbsUp: z.int(),
  spent: z.string(),
  /** The spend that names a known ask. */
  attributed: z.string(),
});
export type Counts = z.infer<typeof countsSchema>;

export const noCounts: Counts = {
  graded: 0,
  passed: 0,
  served: 0,
  marked: 0,
  thumbs: 0,
  thumbsUp: 0,
  spent: "0",
  attributed: "0",
};

/** Counts evidence, on top of what was counted `earlier`. */
export function countsOf({ asks, verdicts, thumbs, spends }: Evidence, earlier = noCounts): Counts {
  const served = [...asks.values()].filter(({ repliedAt }) => repliedAt !== undefined);
  const attributed = spends.filter(({ ask }) => ask !== undefined && asks.has(ask));
  return {
    graded: earlier.graded + verdicts.size,
    passed: earlier.passed + [...verdicts.values()].filter(({ grade }) => grade <= "C").length,
    served: earlier.served + served.length,
    marked: earlier.marked + served.filter(({ marker }) => marker !== undefined).length,
    thumbs: earlier.thumbs + thumbs.length,
    thumbsUp: earlier.thumbsUp + thumbs.filter(({ up }) => up).length,
    spent: sumUsd([earlier.spent, ...spends.map(({ usd }) => usd)]),
    attributed: sumUsd([earlier.attributed, ...attributed.map(({ usd }) => usd)]),
  };
}
