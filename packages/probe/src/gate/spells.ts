import { DAY, HOUR } from "@watch/core/internal";
import * as z from "zod/mini";

/** A spell is one unbroken stay in one state. From the lengths of its past spells, a check learns how long to wait before it tells of a new one. */

const SPELLS_A_STATE = 16;
const MAX_SPELLS = 128;
const REMEMBERED_FOR = 7 * DAY;

const common = {
  state: z.string(),
  /** Whether the state had never been seen before. Such spells share one history. */
  novel: z.optional(z.boolean()),
};

export const spellsSchema = z.object({
  present: z.object({
    ...common,
    since: z.number(),
    /** `start` if it began before the first poll, and `length` if the clock jumped or polls were missed. */
    unknown: z.optional(z.enum(["start", "length"])),
    /** How long it goes untold, and how many `of` the past spells `ended` within that. A spell that was taken up midway has none. */
    wait: z.optional(z.object({ ms: z.number(), ended: z.int(), of: z.int() })),
  }),
  /** Oldest first. One with no length shows only that its state has been seen. */
  past: z.array(z.object({ ...common, endedAt: z.number(), ms: z.nullable(z.number()) })),
});
export type Spells = z.infer<typeof spellsSchema>;

interface Costs {
  wakeCost: number;
  settle: number | null;
}

/** For a check whose present spell was under way when learning began. */
export function firstSpell(state: string, now: number): Spells {
  return { present: { state, since: now, unknown: "start" }, past: [] };
}

/** Ends the present spell at `since`, begins one of `state`, and chooses its wait. */
export function nextSpell(before: Spells | undefined, state: string, since: number, costs: Costs): Spells {
  const past = before ? remember(before, since, costs) : [];
  const own = past.filter((spell) => spell.state === state);
  const novel = own.length === 0;
  const lengths = (novel ? past.filter((spell) => spell.novel) : own)
    .slice(-SPELLS_A_STATE)
    .flatMap(({ ms }) => ms ?? []);
  const ms = cheapestWait(lengths, costs);
  const wait = { ms, ended: lengths.filter((length) => length <= ms).length, of: lengths.length };
  return { present: { state, since, wait, ...(novel && { novel }) }, past };
}

function remember({ present, past }: Spells, endedAt: number, { settle }: Costs): Spells["past"] {
  const { state, novel, since, unknown } = present;
  const length = endedAt - since;
  // A spell whose start was not seen is known only to be at least this long, which is enough once no wait could outlast it.
  const isKnown = unknown === undefined || (unknown === "start" && length > (settle ?? HOUR));
  const all = [
    ...past.filter((spell) => endedAt - spell.endedAt < REMEMBERED_FOR),
    { state, ...(novel && { novel }), endedAt, ms: isKnown ? length : null },
  ];
  const surplus = all.filter((spell) => spell.state === state).at(-SPELLS_A_STATE - 1);
  return all.filter((spell) => spell !== surplus).slice(-MAX_SPELLS);
}

/**
 * The wait that would have cost least over these spells and one that never ends. A spell that the wait
 * outlasts costs its own length of being wrong. A longer one costs the wait, a wake to tell it and a wake to tell its end.
 * Of two waits that cost the same, the longer makes fewer wakes.
 */
function cheapestWait(lengths: readonly number[], { wakeCost, settle }: Costs): number {
  const costOf = (wait: number) =>
    lengths.reduce(
      (sum, length) => sum + (length <= wait ? length : wait + 2 * wakeCost),
      wait + 2 * wakeCost,
    );
  let best = { wait: 0, cost: costOf(0) };
  for (const wait of lengths) {
    const cost = wait <= (settle ?? wait) ? costOf(wait) : Number.POSITIVE_INFINITY;
    if (cost < best.cost || (cost === best.cost && wait > best.wait)) best = { wait, cost };
  }
  return best.wait;
}

/** When the present spell has lasted long enough to be told. */
export function waitEndsAt({ present: { since, wait } }: Spells): number | undefined {
  return wait && since + wait.ms;
}

/** After the clock has jumped or polls were missed, nobody knows how long the present spell has lasted. */
export function interrupted(spells: Spells): Spells {
  return { ...spells, present: { ...spells.present, unknown: "length" } };
}

export function shiftSpells({ present, past }: Spells, by: number): Spells {
  return interrupted({
    present: { ...present, since: present.since + by },
    past: past.map((spell) => ({ ...spell, endedAt: spell.endedAt + by })),
  });
}
