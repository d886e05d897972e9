import type { Change } from "./delta.ts";

/** Something that the gate saw and did not wake for. `state` is its text, or `null` for cannot-measure. */
export type QuietEvent = { wake: false; at: string; check: string } & (
  | { event: "baseline"; state: string | null }
  /** A known state, suppressed. Its next sighting is due from `until`. */
  | { event: "repeat"; state: string | null; seen: number; until: string }
  /** News that must wait, at least until `until`, for budget or for a pending wake. */
  | { event: "held"; state: string | null; until: string }
  /** One failed poll, which is otherwise skipped. */
  | { event: "poll-failed"; error: string }
);

/** A reason to run the handler. */
export type GateWake = { wake: true; at: string; changes: Change[] } & (
  | {
      /** `outcome` is the first reading after `expectOutcome`, changed or not. */
      event: "change" | "outcome";
      /** Present on the wake that spends the last of the budget. */
      quietUntil?: string;
    }
  /** The last wake: `done` when stop-when held, `ended` when dry-stop was reached. */
  | { event: "done" | "ended"; reason: string }
);

export type GateEvent = QuietEvent | GateWake;
