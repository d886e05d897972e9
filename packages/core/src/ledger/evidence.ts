import { err, ok, type Result } from "neverthrow";
import { formatTime, type Instant } from "../time.ts";
import type { Objection } from "./admission.ts";
import type { Offer } from "./draft.ts";

/** The time of a line's evidence: the one given, else now. */
export function evidenceTime({ evidence }: Offer, now: Instant): Result<string, Objection> {
  if (evidence === undefined || evidence <= +now) return ok(formatTime(evidence ?? now));
  return err({
    code: "future-evidence",
    reason: `Its evidence is in the future: it is now ${formatTime(now)}.`,
    remedy: "Give the time that it was seen, with its zone, or leave evidence out to mean now.",
  });
}

export function wayToRederive({ rederive }: Offer): Result<string, Objection> {
  if (rederive !== undefined) return ok(rederive);
  return err({
    code: "no-rederive",
    reason: "It is situational, and no later pass could check it.",
    remedy: "Give rederive: the command that shows it again.",
  });
}
