import { clip, own } from "@watch/core/internal";
import type { Gate, Move, Probe } from "@watch/probe";
import { ABSENT } from "@watch/probe/internal";
import type { Bookkeeping, Unhealthy } from "../model/bookkeeping.ts";
import type { PingRequest } from "./pings.ts";

/** The alert that needs no code: one ping when a check turns unhealthy, and one notice when it heals. */

const PREFIX = "unhealthy:";

export const unhealthyKey = (name: string) => PREFIX + name;

/** `unhandled` says that nothing else will act on the wake, which is when a check is pinged unless it says otherwise. */
export function unhealthyOn(
  { tracks }: Gate,
  checks: Readonly<Record<string, Probe>>,
  unhandled: boolean,
): Unhealthy[] {
  return Object.entries(tracks).flatMap(([name, { health, inSet, state, at }]) => {
    const probe = own(checks, inSet?.check ?? name);
    if (health?.told !== false || !probe || !state) return [];
    const evidence = { subject: name, value: stateInWords(state), source: probe.source, at };
    return (probe.health?.ping ?? unhandled) ? { name, evidence } : { name };
  });
}

/** The status or the exit code comes first, since a long page would push it out of sight. */
function stateInWords(state: Move["to"]): string {
  if (state.kind !== "value") return `cannot be measured: ${clip(state.error, 300)}`;
  const code = state.status !== undefined ? `status ${state.status}` : state.exit ? `exit ${state.exit}` : "";
  return [
    code,
    state.stderr && clip(state.stderr, 300),
    clip(clip(state.text, 4000).replace(/\s+/g, " ").trim(), 200),
  ]
    .filter(Boolean)
    .join(": ");
}

export function healthPings(unhealthy: readonly Unhealthy[], { pings, gate }: Bookkeeping): PingRequest[] {
  const still = new Set(unhealthy.map(({ name }) => name));
  const healed = pings.incidents.flatMap(({ message: { key, body } }): PingRequest[] => {
    const name = key.slice(PREFIX.length);
    // A runbook may send pings of its own under such a key.
    if (key !== unhealthyKey(name) || body !== reportOf(name) || still.has(name)) return [];
    const { state, health } = own(gate.tracks, name) ?? {};
    const watched = state && health && state.fingerprint !== ABSENT;
    const note = watched ? `Now: ${stateInWords(state) || "(empty)"}` : "Its health is no longer watched.";
    return [{ type: "resolve", key, options: { note } }];
  });
  const raised = unhealthy.flatMap(({ name, evidence }): PingRequest[] =>
    evidence
      ? [{ type: "raise", draft: { key: unhealthyKey(name), report: reportOf(name), evidence: [evidence] } }]
      : [],
  );
  return [...healed, ...raised];
}

const reportOf = (name: string) => `${name} is unhealthy.`;
