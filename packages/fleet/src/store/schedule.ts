import * as z from "zod/mini";
import { bigint, type Database } from "./database.ts";

/** `visits` counts the commits to a watch by anyone but its owner. */
export const watchRow = z.object({ name: z.string(), epoch: bigint, visits: bigint });

/** A watch that is due, or nearly, and has no live owner. */
export type Due = z.infer<typeof watchRow>;

/** When each watch is next due. The queue is filled from this table, so a watch whose job is lost is queued again. */
export interface Schedule {
  /** Gives each due watch to one caller, and again after `againAfter` if nobody has claimed it by then. */
  takeDue(wanted: {
    names: readonly string[];
    templates: readonly string[];
    ahead: number;
    againAfter: number;
    limit: number;
  }): Promise<Due[]>;
  /**
   * Sets when a watch is next due, or `null` for never. One that was written to from outside since it was taken is due
   * at once, and one that has had another owner since is left alone.
   */
  setDue(watch: Due, inMs: number | null): Promise<void>;
}

export function scheduleIn(db: Database): Schedule {
  const { schema } = db;
  return {
    takeDue: ({ names, templates, ahead, againAfter, limit }) =>
      db.query(
        watchRow,
        `UPDATE ${schema}.watches SET queued_at = now() WHERE name IN (
           SELECT name FROM ${schema}.watches
           WHERE due_at <= now() + $3 * interval '1 ms'
             AND (queued_at IS NULL OR queued_at < now() - $4 * interval '1 ms')
             AND (name = ANY ($1) OR split_part(name, '.', 1) = ANY ($2))
             AND NOT EXISTS (SELECT FROM ${schema}.owners WHERE id = owner AND alive_until > now())
           ORDER BY due_at LIMIT $5 FOR UPDATE SKIP LOCKED)
         RETURNING name, epoch, visits`,
        [names, templates, ahead, againAfter, limit],
      ),

    setDue: ({ name, epoch, visits }, inMs) =>
      db.run(
        `UPDATE ${schema}.watches SET queued_at = NULL, due_at = CASE WHEN visits = $2 THEN now() + $3 * interval '1 ms' ELSE now() END
         WHERE name = $1 AND epoch = $4`,
        [name, visits, inMs, epoch],
      ),
  };
}
