import type { Result } from "neverthrow";
import { orThrow, toResult, WatchError } from "../error.ts";
import { hashText } from "../hash.ts";
import { parseHistory, readEntry, renderHistory } from "./retired.ts";

/** Where pruned history goes: one text for each day. */
export interface Archive {
  read(day: string): Promise<string | undefined>;
  write(day: string, text: string): Promise<void>;
}

export interface Pruned {
  /** What `retired.md` should now hold. Save it only if nobody has changed it meanwhile. */
  retired: string;
  /** How many lines went to each day's archive. */
  moved: Record<string, number>;
}

/**
 * Moves retired lines, byte for byte, to the archive of the day that each was retired. They are let
 * go only once the archive has been read back and its hash matches, so a failure loses nothing, and
 * doing it again duplicates nothing.
 */
export function prune(retired: string, archive: Archive): Promise<Result<Pruned, WatchError>> {
  return toResult(async () => {
    const { title, entries } = orThrow(parseHistory(retired, "Retired lines"));
    const days = new Map<string, string[]>();
    for (const entry of entries) {
      const { day } = readEntry(entry);
      if (!days.get(day)?.push(entry)) days.set(day, [entry]);
    }
    for (const [day, ofDay] of days) await archiveDay(archive, day, ofDay);
    const moved = Object.fromEntries([...days].map(([day, ofDay]) => [day, ofDay.length]));
    return { retired: renderHistory({ title, entries: [] }), moved };
  });
}

async function archiveDay(archive: Archive, day: string, entries: readonly string[]): Promise<void> {
  const before = await archive.read(day);
  const old = orThrow(parseHistory(before, `Archive of ${day}`));
  const there = new Set(old.entries.map((entry) => entry.trimEnd()));
  const missing = entries.filter((entry) => !there.has(entry.trimEnd()));
  const text = renderHistory({ title: old.title, entries: old.entries.concat(missing) });
  try {
    if (text !== before) await archive.write(day, text);
    await verify(archive, day, text);
  } catch (thrown) {
    // A bad write may have damaged what earlier prunes archived, and the text that was read before it is the
    // only other copy.
    await toResult(() => archive.write(day, before ?? ""));
    throw thrown;
  }
}

async function verify(archive: Archive, day: string, text: string): Promise<void> {
  const [sent, arrived] = await Promise.all([
    hashText(text),
    // Another prune may have added to it since, which is no fault.
    archive.read(day).then((read = "") => hashText(read.slice(0, text.length))),
  ]);
  if (sent !== arrived) {
    const message = `The archive of ${day} does not read back as it was written, so nothing was pruned. Check its storage, and prune again.`;
    throw new WatchError("archive-mismatch", message);
  }
}
