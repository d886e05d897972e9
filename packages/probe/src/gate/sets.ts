import type { Measured, Reading } from "@watch/core";
import { own } from "@watch/core/internal";
import type { StoredBounds } from "./bounds.ts";
import { hasTurned } from "./health.ts";
import { ABSENT, textOf, valueState } from "./state.ts";
import { differs, newTrack, type Track } from "./track.ts";

/**
 * A set is one track for its listing, whose only states are listed and cannot-measure, and one for
 * each item. An item that is not listed is in the state `absent`, so that arriving and leaving are
 * sightings like any other.
 */

export const LISTED = "listed";

export interface TrackPoll {
  name: string;
  before: Track;
  reading: Reading;
}

const trackName = (check: string, item: string) => `${check}[${item}]`;

/** The item tracks of checks that have been edited, and no longer read as sets. */
export function itemsOfFormerSets(
  tracks: Readonly<Record<string, Track>>,
  readings: Readonly<Record<string, Reading>>,
): string[] {
  return Object.keys(tracks).filter((name) => {
    const check = tracks[name]?.inSet?.check;
    const reading = check === undefined ? undefined : own(readings, check);
    return reading?.measured && !reading.set;
  });
}

/** The tracks that one check's reading is a poll of, and those of items long gone, which can be dropped. */
export function pollsOf(
  tracks: Readonly<Record<string, Track>>,
  check: string,
  reading: Reading,
  now: number,
  { forgetAfter }: StoredBounds,
): { polls: TrackPoll[]; forgotten?: string[] } {
  const before = own(tracks, check) ?? newTrack(now);
  if (!reading.measured || !reading.set) return { polls: [{ name: check, before, reading }] };

  const { set, source, at } = reading;
  const standIn = (fingerprint: string): Measured => ({
    measured: true,
    value: "",
    raw: "",
    text: "",
    fingerprint,
    source,
    at,
    // Each item has its own verdict. Neither a listing that was read nor an item that has left is unhealthy.
    ...(reading.healthy !== undefined && { healthy: true }),
  });
  const absent = standIn(ABSENT);
  const polls: TrackPoll[] = [{ name: check, before, reading: standIn(LISTED) }];

  // At the baseline the items that are there are no news. Afterwards, a new one was known to be absent.
  const wasAbsent = before.told === null ? {} : { state: valueState(absent), told: ABSENT };
  for (const [item, ofItem] of set) {
    const name = trackName(check, item);
    polls.push({
      name,
      before: own(tracks, name) ?? { ...newTrack(now), ...wasAbsent, inSet: { check, item } },
      reading: ofItem,
    });
  }

  const forgotten: string[] = [];
  for (const [name, track] of Object.entries(tracks)) {
    if (track.inSet?.check !== check || set.has(track.inSet.item)) continue;
    if (reading.rolling) {
      // The item keeps its state, so that neither leaving nor coming back is news, and an arrival is still told.
      const unfinished = differs(track) || track.candidate !== null || track.outcome !== undefined;
      const kept = { ...standIn(track.state?.fingerprint ?? ABSENT), text: textOf(track.state) ?? "" };
      if (unfinished) polls.push({ name, before: track, reading: kept });
      else if (now - track.at >= forgetAfter) forgotten.push(name);
      continue;
    }
    const goneFor =
      track.state?.fingerprint === ABSENT && !differs(track) && !hasTurned(track.health)
        ? now - (track.register.present?.toldAt ?? track.register.present?.until ?? 0)
        : 0;
    if (goneFor >= forgetAfter) forgotten.push(name);
    else polls.push({ name, before: track, reading: absent });
  }
  return { polls, forgotten };
}
