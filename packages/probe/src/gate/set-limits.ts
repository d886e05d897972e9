import { tag } from "@watch/core/internal";
import { hasTurned } from "./health.ts";
import type { Register } from "./register.ts";
import type { Spells } from "./spells.ts";
import { ABSENT } from "./state.ts";
import { differs, type Track } from "./track.ts";

/**
 * What a set remembers is in proportion to the most items that it has listed, however many pass through it. Only
 * the past is dropped, and never a state that is untold, so the price is at worst a wake that backoff would have saved.
 */

export type Named = readonly [name: string, track: Track];
type Listing = NonNullable<Track["listing"]>;

/** The entries that a feed remembers after they have dropped off it. */
export const MAX_DROPPED_OFF = 5000;

/** Two items with one tag do no harm: the newcomer is only remembered for longer. */
const TAG_LENGTH = 5;
const tagOf = (item: string) => tag(item).slice(-TAG_LENGTH);

/** Whether an item is not listed, and nothing about it is left to tell. */
export function hasLeft(track: Track): boolean {
  return track.state?.fingerprint === ABSENT && !differs(track) && !hasTurned(track.health);
}

const flaps = ({ register }: Track) => (register.present?.seen ?? 0) > 1;
const leftAt = ({ register }: Track) => register.past.at(-1)?.polledAt ?? 0;

/**
 * Chooses which of the items that left to drop, the oldest first. `others` counts the set's tracks that are not
 * among `items`. Those that have left more than once have room of their own, so that a crowd of passers-by cannot
 * make the set forget that they flap.
 */
export function surplusOf(
  listing: Listing,
  items: readonly Named[],
  others: number,
): { listing: Listing; surplus: Set<string> } {
  const { most } = listing;
  const room = most + Math.max(200, Math.floor(most / 5));
  const gone = items
    .filter(([, track]) => hasLeft(track) && track.candidate === null)
    .sort(([, a], [, b]) => leftAt(a) - leftAt(b));
  const beyond = (some: Named[], kept: number) => some.slice(0, Math.max(0, some.length - Math.max(0, kept)));
  const [once, often] = [gone.filter(([, track]) => !flaps(track)), gone.filter(([, track]) => flaps(track))];
  const surplus = [...beyond(once, room - (others + items.length - gone.length)), ...beyond(often, room)];
  if (surplus.length === 0) return { listing, surplus: new Set() };

  const tags = [...listing.dropped, ...surplus.map(([, { inSet }]) => tagOf(inSet?.item ?? ""))];
  return {
    listing: { most, dropped: tags.slice(-4 * room) },
    surplus: new Set(surplus.map(([name]) => name)),
  };
}

/** Gives a test of whether an item is one that left and was dropped. */
export function isDropped(listing: Listing): (item: string) => boolean {
  let tags: Set<string> | undefined;
  return (item) => {
    tags ??= new Set(listing.dropped);
    return tags.size > 0 && tags.has(tagOf(item));
  };
}

/** The register of a dropped item that is back. It holds nothing back, and says only that the item has left before. */
export function returning(now: number): Register {
  return { present: { fingerprint: ABSENT, seen: 1, until: now, toldAt: null }, past: [] };
}

/** Enough to know an item that goes round four states, or to learn a wait for each of two. */
const LEAST_HISTORY = 3;

/** A set's items share their room for past states and spells. Once it is full, each keeps the newest of an equal share. */
export function historyTrimmer(items: readonly Named[], most: number): (track: Track) => Track {
  const room = Math.max(2000, LEAST_HISTORY * most);
  if (items.reduce((sum, [, track]) => sum + historyLength(track), 0) <= room) return (track) => track;
  const share = Math.max(LEAST_HISTORY, Math.floor(room / items.length));
  const newest = <History extends Register | Spells>(history: History): History => ({
    ...history,
    past: history.past.slice(-share),
  });
  return (track) => {
    if (historyLength(track) <= share) return track;
    const { register, spells, health } = track;
    return {
      ...track,
      register: newest(register),
      ...(spells && { spells: newest(spells) }),
      ...(health && { health: { ...health, spells: newest(health.spells) } }),
    };
  };
}

function historyLength({ register, spells, health }: Track): number {
  return Math.max(register.past.length, spells?.past.length ?? 0, health?.spells.past.length ?? 0);
}
