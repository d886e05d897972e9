import * as z from "zod/mini";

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

/** Appends newer items. Past the bound the oldest are dropped, and counted. */
export function joinBacklogs(older: Backlog, newer: Backlog): Backlog {
  const all = older.items.concat(newer.items);
  let room = BACKLOG_LIMIT.characters;
  const tooOld = all.findLastIndex((item, index) => {
    room -= item.length;
    const newest = index === all.length - 1;
    return !newest && (room < 0 || all.length - index > BACKLOG_LIMIT.items);
  });
  const note = newer.note ?? older.note;
  return {
    items: all.slice(tooOld + 1),
    dropped: older.dropped + newer.dropped + tooOld + 1,
    ...(note !== undefined && { note }),
  };
}
