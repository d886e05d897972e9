import { binds, type Conditions, type Line } from "@watch/core";
import { prohibitionsAgainst } from "@watch/core/internal";
import { type Bookkeeping, type Decision, withReasons } from "../model/bookkeeping.ts";
import { describeAction, type Identity } from "../model/intervention.ts";
import type { Reason } from "../model/reason.ts";

/** A prohibition that has refused an action is watched until it no longer would, since that is news to whoever was refused. */

const MAX_FORBIDDEN = 100;

/** Remembers one refused action for each prohibition. */
export function withForbidden(
  book: Bookkeeping,
  by: string,
  { action, subject, command }: Identity & { command?: unknown },
): Bookkeeping {
  if (book.forbidden.some((known) => known.by === by)) return book;
  return {
    ...book,
    forbidden: [
      ...book.forbidden,
      { by, action, subject, byCommand: command !== undefined || undefined },
    ].slice(-MAX_FORBIDDEN),
  };
}

/** Queues a wake for each of the `watched` refusals that these lines would no longer make. */
export function takeLifts(
  book: Bookkeeping,
  watched: Bookkeeping["forbidden"],
  lines: readonly Line[],
  conditions: Conditions,
): Decision {
  const lifted = book.forbidden.filter(
    (refused) =>
      watched.some(({ by }) => by === refused.by) &&
      !lines.some((line) => stillForbids(line, refused, conditions)),
  );
  if (lifted.length === 0) return { book, lazy: true };
  const reasons = lifted.map(
    (refused): Reason => ({
      event: "lifted",
      reason: `${refused.by} no longer forbids ${describeAction(refused)}`,
      key: refused.by,
    }),
  );
  const forbidden = book.forbidden.filter((refused) => !lifted.includes(refused));
  return { book: withReasons({ ...book, forbidden }, book.end ? [] : reasons) };
}

/** The command that was refused is not kept, so the line is taken to forbid it for as long as it binds. */
function stillForbids(
  line: Line,
  refused: Bookkeeping["forbidden"][number],
  conditions: Conditions,
): boolean {
  if (line.key !== refused.by || line.kind !== "standing") return false;
  return refused.byCommand
    ? binds(line, conditions)
    : prohibitionsAgainst([line], refused, conditions).length > 0;
}
