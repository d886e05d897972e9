import * as z from "zod/mini";
import { gravityOf, shapeOf } from "../describe/fold.ts";

export const BACKLOG_LIMIT = { items: 1000, characters: 1024 * 1024 };

/** A stream's items that have not been told yet. */
export const backlogSchema = z.object({
  items: z.array(z.string()),
  dropped: z.int(),
  note: z.optional(z.string()),
});
export type Backlog = z.infer<typeof backlogSchema>;

export const emptyBacklog: Backlog = { items: [], dropped: 0 };

export function hasNews(backlog: Backlog | undefined): backlog is Backlog {
  return backlog !== undefined && (backlog.items.length > 0 || backlog.note !== undefined);
}

/** Appends newer items. Past the bound, the least telling are dropped, and counted. */
export function joinBacklogs(older: Backlog, newer: Backlog): Backlog {
  const all = older.items.concat(newer.items);
  const characters = all.reduce((sum, { length }) => sum + length, 0);
  const fits = all.length <= BACKLOG_LIMIT.items && characters <= BACKLOG_LIMIT.characters;
  const items = fits ? all : mostTelling(all);
  const note = newer.note ?? older.note;
  return {
    items,
    dropped: older.dropped + newer.dropped + all.length - items.length,
    ...(note !== undefined && { note }),
  };
}

/**
 * The items that fit, in their order: the gravest, then the rarest, then the newest. Up to half of the room goes
 * first to one item of each shape, so that a flood of grave lines does not push out a rare one.
 */
function mostTelling(items: readonly string[]): string[] {
  const counts = new Map<string, number>();
  const ranked = [...items.entries()].reverse().map(([at, item]) => {
    const shape = shapeOf(item);
    const newerAlike = counts.get(shape) ?? 0;
    counts.set(shape, newerAlike + 1);
    return { at, length: item.length, newerAlike, gravity: gravityOf(item) };
  });
  ranked.sort((a, b) => a.gravity - b.gravity || a.newerAlike - b.newerAlike);

  const kept = new Set<number>();
  let characters = 0;
  const fill = (candidates: typeof ranked, share: number) => {
    for (const { at, length } of candidates) {
      if (kept.size >= BACKLOG_LIMIT.items * share) return;
      if (kept.has(at) || (kept.size > 0 && characters + length > BACKLOG_LIMIT.characters * share)) continue;
      kept.add(at);
      characters += length;
    }
  };
  fill(
    ranked.filter(({ newerAlike }) => newerAlike === 0),
    1 / 2,
  );
  fill(ranked, 1);
  return items.filter((_, at) => kept.has(at));
}
