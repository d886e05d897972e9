import type { WatchError } from "@watch/core";
import { fail, quote } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";

/** What can make the next tick worth running. */
export const NEEDS = ["change", "change-unseen", "line", "finish", "time", "unattended"] as const;

export type Need = (typeof NEEDS)[number];
export type Mechanism = "watcher" | "detached-tick" | "stream" | "until" | "cron" | "host";

export interface MechanismChoice {
  readonly mechanism: Mechanism;
  readonly reason: string;
  /** Every other mechanism, with what counts against it. */
  readonly rejected: readonly { readonly mechanism: Mechanism; readonly reason: string }[];
}

const TABLE: Record<Need, { mechanism: Mechanism; reason: string; against: string }> = {
  change: {
    mechanism: "watcher",
    reason: "Polls cost no model call, and only a change wakes the agent.",
    against: "It wakes the agent only for a change of state, which is not what is waited for.",
  },
  "change-unseen": {
    mechanism: "detached-tick",
    reason: "A change starts a fresh command, so the conversation is neither woken nor paid for.",
    against: "Its work happens out of the conversation's sight, and fails there quietly.",
  },
  line: {
    mechanism: "stream",
    reason: "Each new line is already an event, so there is no state to compare.",
    against: "It needs a log in which every new line is news.",
  },
  finish: {
    mechanism: "until",
    reason: "There is a finish line, so wait for one verdict, with a deadline.",
    against: "It ends at its first verdict, and this work has no finish line.",
  },
  time: {
    mechanism: "cron",
    reason: "The time itself is the reason to run.",
    against: "It pays for a wake at every fire, with news or without.",
  },
  unattended: {
    mechanism: "host",
    reason: "It must run while the conversation is closed, so it needs a service, a CI schedule or a worker.",
    against: "A machine that stays up is more than this needs.",
  },
};

/** If the need alone rules a mechanism out, that reason is given in place of the general one. */
function objection(need: Need, mechanism: Mechanism): string | undefined {
  if (need === "unattended") return "Started from a conversation, it ends when that does.";
  if (mechanism !== "watcher") return undefined;
  if (need === "change-unseen") return "It would wake the conversation for work that does not need it.";
  return need === "finish" ? "It would go on after the work is finished." : undefined;
}

/**
 * Picks how to wait, from what makes the next tick worth running.
 *
 * @example chooseMechanism("finish") // ok({ mechanism: "until", reason, rejected })
 */
export function chooseMechanism(need: Need | (string & {})): Result<MechanismChoice, WatchError> {
  const known = NEEDS.find((name) => name === need);
  if (!known) return fail("unknown-need", `${quote(need)} is not a need. Use one of: ${NEEDS.join(", ")}.`);
  const { mechanism, reason } = TABLE[known];
  const rejected = Object.values(TABLE)
    .filter((row) => row.mechanism !== mechanism)
    .map((row) => ({ mechanism: row.mechanism, reason: objection(known, row.mechanism) ?? row.against }));
  return ok({ mechanism, reason, rejected });
}
