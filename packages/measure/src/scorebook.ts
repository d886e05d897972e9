import type { Instant } from "@watch/core";
import { DAY } from "@watch/core/internal";
import * as z from "zod/mini";
import { countsOf, countsSchema, Evidence, noCounts } from "./evidence.ts";
import { type Row, rowSchema } from "./row.ts";

/** The last day's rows, and the counts of all before them, as plain JSON. It is measured without reading any history. */
export const scorebookSchema = z.object({
  format: z.literal(1),
  earlier: countsSchema,
  recent: z.array(rowSchema),
});
export type Scorebook = z.infer<typeof scorebookSchema>;

export const emptyScorebook: Scorebook = { format: 1, earlier: noCounts, recent: [] };

/**
 * Takes in rows, and folds into counts each ask that has had none for a day. A row that comes for an
 * ask after that is counted as it stands: a verdict as one more, and a spend as naming no known ask.
 *
 * @example measure(new Evidence(book.recent), now, { earlier: book.earlier })
 */
export function addRows(book: Scorebook, rows: readonly Row[], now: Instant): Scorebook {
  const all = new Evidence([...book.recent, ...rows]).rows();
  const live = (row: Row) => Date.parse(timeOf(row) ?? "") > +now - DAY;
  const liveAsks = new Set(all.filter(live).map(askOf));
  const kept = (row: Row) => (askOf(row) === undefined ? live(row) : liveAsks.has(askOf(row)));
  return {
    format: 1,
    earlier: countsOf(new Evidence(all.filter((row) => !kept(row))), book.earlier),
    recent: all.filter(kept).map(withoutDetail),
  };
}

/** The scorebook is rewritten at every spend, so what a step said is left to the log. */
function withoutDetail(row: Row): Row {
  if (row.type !== "hop" || row.detail === undefined) return row;
  const { detail: _detail, ...rest } = row;
  return rest;
}

const askOf = (row: Row) => (row.type === "ask" ? row.id : row.ask);

function timeOf(row: Row): string | undefined {
  switch (row.type) {
    case "ask":
      return row.repliedAt ?? row.askedAt;
    case "hop":
      return row.startedAt;
    case "thumb":
      return undefined;
    default:
      return row.at;
  }
}
