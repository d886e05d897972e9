import type { Store } from "@watch/runtime";
import * as z from "zod/mini";
import { bytes, type Database } from "./database.ts";

const MAX_LINES = 20_000;
/** On average, a log is cut back once in this many lines. */
const TRIM_EVERY = 500;
const PAGE = 1000;

export function logsIn(db: Database): Pick<Store, "append" | "read"> {
  const { schema } = db;
  return {
    async append(watch, log, lines) {
      if (lines.length === 0) return;
      await db.run(
        `INSERT INTO ${schema}.logs (watch, log, line) SELECT $1, $2, line FROM unnest($3::bytea[]) WITH ORDINALITY AS given (line, place) ORDER BY place`,
        [watch, log, lines.map((line) => Buffer.from(line))],
      );
      if (Math.random() * TRIM_EVERY >= lines.length) return;
      const trim = `DELETE FROM ${schema}.logs WHERE (watch, log, id) IN (
        SELECT watch, log, id FROM ${schema}.logs WHERE watch = $1 AND log = $2 AND id <= (
          SELECT id FROM ${schema}.logs WHERE watch = $1 AND log = $2 ORDER BY id DESC OFFSET $3 LIMIT 1) FOR UPDATE SKIP LOCKED)`;
      // The lines are in, so a failure here must not have them written again.
      await db.run(trim, [watch, log, MAX_LINES]).catch(() => undefined);
    },

    async *read(watch, log) {
      for (let after: string | undefined = "0"; after !== undefined; ) {
        const page: { id: string; line: Buffer }[] = await db.query(
          z.object({ id: z.string(), line: bytes }),
          `SELECT id, line FROM ${schema}.logs WHERE watch = $1 AND log = $2 AND id > $3 ORDER BY id LIMIT ${PAGE}`,
          [watch, log, after],
        );
        yield* page.map(({ line }) => line.toString());
        after = page[PAGE - 1]?.id;
      }
    },
  };
}
