import type { Instant } from "@watch/core";
import { formatTime } from "@watch/core/internal";
import { recentWakes, spentUntil } from "./bounds.ts";
import type { Gate } from "./gate.ts";
import { ABSENT, textOf } from "./state.ts";
import { differs, wantsWake } from "./track.ts";

export interface GateView {
  budget: { left: number; of: number; quietUntil: string | null };
  checks: {
    check: string;
    /** Its text, or `null` for cannot-measure. */
    state: string | null;
    error: string | null;
    /** Why its state has not been told, if it has not. */
    untold: "held" | "suppressed" | null;
    /** When it will be, if nothing changes. `null` if it is told, or if that time is not known. */
    until: string | null;
  }[];
}

/** What the gate is holding back, and until when. */
export function viewGate({ tracks, wakes, bounds }: Gate, now: Instant): GateView {
  const quietUntil = spentUntil(wakes, bounds.budget, +now);
  const timeOrNull = (at: number | undefined) => (at === undefined ? null : formatTime(at));
  const checks = Object.entries(tracks)
    .filter(([, track]) => track.state?.fingerprint !== ABSENT || differs(track))
    .map(([check, track]) => {
      const untold = wantsWake(track) ? "held" : differs(track) ? "suppressed" : null;
      const settlesAt =
        bounds.settle === null ? undefined : Math.max(track.at + bounds.settle - track.lag, quietUntil ?? 0);
      const until = untold && timeOrNull(untold === "held" ? quietUntil : settlesAt);
      return { check, state: textOf(track.state), error: track.failing, untold, until } as const;
    });
  const left = Math.max(0, bounds.budget - recentWakes(wakes, +now).length);
  return { budget: { left, of: bounds.budget, quietUntil: timeOrNull(quietUntil) }, checks };
}
