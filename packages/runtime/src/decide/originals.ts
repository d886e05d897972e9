import type { Reading } from "@watch/core";
import type { Hide } from "@watch/core/internal";
import type { Gate, Move } from "@watch/probe";

/**
 * The gate keeps only text whose secrets are hidden. So that `act` still reads what the probe gave, the
 * process remembers the texts that hiding changed. They are never stored, and a restart forgets them.
 */
export interface Original {
  /** A state's fingerprint, or a stream's item as it was hidden. */
  key: string;
  text: string;
}

const MOST = 5000;
const MOST_CHARACTERS = 40e6;

/** Adds the texts of a poll that hold a secret, and drops the oldest past the limits. */
export function withOriginals(
  known: readonly Original[],
  readings: readonly Reading[],
  hide: Hide,
): readonly Original[] {
  const seen = new Set(known.map(({ key }) => key));
  const fresh = readings.flatMap((reading): Original[] => {
    if (!reading.measured) return [];
    if (reading.stream)
      return reading.stream.items
        .map((text) => ({ key: hide(text), text }))
        .filter(({ key, text }) => key !== text);
    return [...(reading.set?.values() ?? [reading])]
      .filter(({ fingerprint, text }) => !seen.has(fingerprint) && hide(text) !== text)
      .map(({ fingerprint, text }) => ({ key: fingerprint, text }));
  });
  const all = [...known, ...fresh].slice(-MOST);
  let size = all.reduce((sum, { text }) => sum + text.length, 0);
  while (size > MOST_CHARACTERS) size -= all.shift()?.text.length ?? size;
  return all;
}

/** The gate and a wake's moves, with every text that is remembered as the probe gave it. */
export function restore(
  gate: Gate,
  moves: readonly Move[],
  originals: readonly Original[],
): { gate: Gate; moves: Move[] } {
  const texts = new Map<string, string[]>();
  for (const { key, text } of originals) if (!texts.get(key)?.push(text)) texts.set(key, [text]);
  const state = <State extends Move["to"] | null>(kept: State): State => {
    const text = kept?.kind === "value" ? texts.get(kept.fingerprint)?.at(-1) : undefined;
    return text === undefined ? kept : { ...kept, text };
  };
  // Several items may be hidden alike, and a wake holds the newest of them.
  const items = (hidden: readonly string[]) =>
    hidden
      .toReversed()
      .map((item) => texts.get(item)?.pop() ?? item)
      .reverse();
  const tracks = Object.entries(gate.tracks).map(([name, track]) => [
    name,
    { ...track, state: state(track.state) },
  ]);
  return {
    gate: { ...gate, tracks: Object.fromEntries(tracks) },
    moves: moves.map(({ from, to, backlog, ...move }) => ({
      ...move,
      from: state(from),
      to: state(to),
      ...(backlog && { backlog: { ...backlog, items: items(backlog.items) } }),
    })),
  };
}
