import { sameJson } from "../json.ts";
import { formatTime, type Instant } from "../time.ts";
import type { Block } from "./ledger.ts";
import { evidenceOf, type Line, sameFact } from "./line.ts";
import type { Retired } from "./retired.ts";

/** What writing a line does to the one that has its key. */
export type Effect =
  | "added"
  /** The fact changed: the line is rewritten in place, and its old bytes are retired. */
  | "superseded"
  /** The same fact with newer evidence. Nothing is retired. */
  | "refreshed"
  | "unchanged"
  /** Older evidence never replaces newer. */
  | "outdated";

/** A withdrawal says that the newer reading was wrong, so it may put older evidence back. */
export function effectOf(old: Line | undefined, next: Line, now: Instant, withdrawal = false): Effect {
  if (!old) return "added";
  const was = Date.parse(evidenceOf(old) ?? "");
  // Evidence from the future means that the clock has gone back, and must not hold up a new fact.
  const older = Date.parse(evidenceOf(next) ?? "") < was && was <= +now;
  if (older && !withdrawal) return "outdated";
  if (sameJson({ ...old, notes: undefined }, { ...next, notes: undefined })) return "unchanged";
  const counting = old.class === "quiet-streak" && next.class === "quiet-streak";
  return counting || (sameFact(old, next) && !older) ? "refreshed" : "superseded";
}

export function retiredFrom(
  { raw, line }: Block & { line: Line },
  how: Retired["how"],
  by: string | undefined,
  now: Instant,
): Retired {
  return { key: line.key, class: line.class, how, at: formatTime(now), raw, ...(by !== undefined && { by }) };
}
