import type { Store } from "../store/store.ts";
import type { Lane } from "./lanes.ts";
import type { Run } from "./run.ts";

/** The pause between one watch's first poll and the next one's. */
const STAGGER = 10;

/** Its multiples fall evenly round a circle, however many there turn out to be. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Polls that fall in one slot run together. Waking the process and warming its caches is most of a lone poll's cost. */
const SLOT = 100;

const places = new WeakMap<Store, Map<string, number>>();

/** The order in which a watch was first started on its store, in this process. */
function placeOf(store: Store, watch: string): number {
  const known = places.get(store) ?? new Map<string, number>();
  const place = known.get(watch) ?? known.size;
  places.set(store, known.set(watch, place));
  return place;
}

function firstBeat(place: number, interval: number, now: number): number {
  const slot = Math.min(SLOT, Math.ceil(interval / 10));
  return Math.ceil((now + ((place * GOLDEN) % 1) * interval) / slot) * slot;
}

/**
 * Has a watch poll soon after it starts, so that what changed while nobody watched need not wait,
 * and then on a beat of its own, so that many watches do not all fire together.
 */
export function spreadOut(
  { books, poller, clock, runbook: { every, startAfter } }: Run,
  lanes: readonly Lane[],
): Lane[] {
  poller.triggered = Object.keys(books.book.profile.checks).length > 0;
  const place = placeOf(books.store, books.watch);
  if (place === 0 && startAfter === 0) return [...lanes];

  const delay = startAfter + ((place * STAGGER) % (books.book.profile.interval ?? Number.POSITIVE_INFINITY));
  const startAt = clock.now() + delay;
  if (every.kind === "interval") {
    const nextPollAt = startAfter > 0 ? startAt : firstBeat(place, every.ms, clock.now());
    void books.update((book) => ({
      book: book.nextPollAt === null ? book : { ...book, nextPollAt },
      lazy: true,
    }));
  }
  const notBefore = (at: number | undefined, now: number) =>
    at === undefined || startAt - now > delay ? at : Math.max(at, startAt);
  return lanes.map(({ dueAt, run }) => ({ run, dueAt: (now) => notBefore(dueAt(now), now) }));
}
