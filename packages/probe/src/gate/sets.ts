import type { Measured, Reading } from "@watch/core";
import { own } from "@watch/core/internal";
import type { StoredBounds } from "./bounds.ts";
import {
  hasLeft,
  historyTrimmer,
  isDropped,
  MAX_DROPPED_OFF,
  type Named,
  returning,
  surplusOf,
} from "./set-limits.ts";
import { ABSENT, LISTED, textOf, valueState } from "./state.ts";
import { differs, newTrack, type Track } from "./track.ts";

/**
 * A set is one track for its listing, whose only states are listed and cannot-measure, and one for
 * each item. An item that is not listed is in the state `absent`, so that arriving and leaving are
 * sightings like any other.
 */

export interface TrackPoll {
  name: string;
  before: Track;
  reading: Reading;
}

export const trackName = (check: string, item: string) => `${check}[${item}]`;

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

/** The tracks that one check's reading is a poll of, and those of items that left, which can be dropped. */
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
  const items = itemsOf(tracks, check);
  const most = Math.max(set.size, before.listing?.most ?? 0);
  const known = { most, dropped: before.listing?.dropped ?? [] };
  const trim = historyTrimmer(items, most);
  const unlisted = items.filter(([, { inSet }]) => inSet && !set.has(inSet.item));
  const { listing, surplus } = surplusOf(known, unlisted, set.size);
  const polls: TrackPoll[] = [{ name: check, before: { ...before, listing }, reading: standIn(LISTED) }];

  // At the baseline the items that are there are no news. Afterwards, a new one was known to be absent.
  const wasAbsent = before.told === null ? {} : { state: valueState(absent), told: ABSENT };
  const wasDropped = isDropped(known);
  const arriving = (item: string): Track => ({
    ...newTrack(now),
    ...wasAbsent,
    ...(wasDropped(item) && { register: returning(now) }),
    inSet: { check, item },
  });
  for (const [item, ofItem] of set) {
    const name = trackName(check, item);
    polls.push({ name, before: trim(own(tracks, name) ?? arriving(item)), reading: ofItem });
  }

  const forgotten = [...surplus];
  const droppedOff: Named[] = [];
  for (const [name, track] of unlisted) {
    if (surplus.has(name)) continue;
    if (reading.rolling) {
      // The item keeps its state, so that neither leaving nor coming back is news, and an arrival is still told.
      const unfinished = differs(track) || track.candidate !== null || track.outcome !== undefined;
      const kept = { ...standIn(track.state?.fingerprint ?? ABSENT), text: textOf(track.state) ?? "" };
      if (unfinished) polls.push({ name, before: track, reading: kept });
      else if (now - track.at >= forgetAfter) forgotten.push(name);
      else droppedOff.push([name, track]);
      continue;
    }
    const goneFor = hasLeft(track)
      ? now - (track.register.present?.toldAt ?? track.register.present?.until ?? 0)
      : 0;
    if (goneFor >= forgetAfter) forgotten.push(name);
    else polls.push({ name, before: trim(track), reading: absent });
  }
  for (const [name] of droppedOff.sort(([, a], [, b]) => a.at - b.at).slice(0, -MAX_DROPPED_OFF))
    forgotten.push(name);
  return { polls, forgotten };
}

/** Drops the items that have left, and that their sets have no room for now that this is told. */
export function withoutSurplus(tracks: Readonly<Record<string, Track>>): Record<string, Track> {
  const kept = { ...tracks };
  for (const [check, track] of Object.entries(tracks)) {
    if (!track.listing) continue;
    const { listing, surplus } = surplusOf(track.listing, itemsOf(tracks, check), 0);
    kept[check] = { ...track, listing };
    for (const name of surplus) delete kept[name];
  }
  return kept;
}

function itemsOf(tracks: Readonly<Record<string, Track>>, check: string): Named[] {
  return Object.entries(tracks).filter(([, { inSet }]) => inSet?.check === check);
}
