import type { WatchError } from "@watch/core";

export const REFUSED = 1;
export const USAGE = 2;
export const BLOCKED = 3;

/** The errors that say no to a well-formed request. Any other is wrong usage or unreadable input. */
const REFUSALS = new Set([
  "owned",
  "disarmed",
  "ended",
  "fenced",
  "locked",
  "contended",
  "inbox-full",
  "nothing-to-run",
  "pass-running",
  "no-pass",
  "taken-over",
  "max-spend",
  "lease-expired",
  "runbook-elsewhere",
  "brief-not-ours",
  "brief-too-large",
  "not-open",
  "not-an-ask",
  "already-answered",
  "expired",
  "unknown-option",
  "no-sinks",
  "not-the-owner",
  "not-passed",
  "not-a-reviewer",
  "already-decided",
  "same-party",
  "rested",
  "moved",
  "exists",
  "stale-export",
]);

export function exitStatusOf({ code }: WatchError): number {
  return REFUSALS.has(code) ? REFUSED : USAGE;
}

/** Keeps the worst status so far. */
export function exitWith(status: number): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), status);
}
