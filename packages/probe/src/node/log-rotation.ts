import { lstat, readdir } from "node:fs/promises";
import { extname, join, parse } from "node:path";
import { codeOf } from "@watch/core/internal";
import * as z from "zod/mini";
import {
  endOf,
  holds,
  type LogFile,
  openLogFile,
  type Place,
  type Position,
  positionSchema,
  START,
} from "./log-position.ts";

export const COMPRESSED = /\.(gz|bz2|xz|zst|lz4|zip|Z)$/;

/** What has been read of a log and of its rotated files. */
export const progressSchema = z.object({
  live: positionSchema,
  rotated: z.array(positionSchema),
  /** The log's own time at the last poll. A file that is older, and not listed here, has nothing new. */
  since: z.number(),
});
export type Progress = z.infer<typeof progressSchema>;

/** Where to go on reading each file. */
export interface Plan {
  /** Oldest first. */
  rotated: { file: LogFile; from: Place }[];
  live: Place;
  /** Whether lines may have gone where they cannot be read. */
  gap: boolean;
}

/**
 * Finds what became of the files of the last poll, and which have been rotated since. With no `progress`,
 * every rotated file counts as read. What it opens is added to `opened`, for the caller to close.
 */
export async function planReading(
  folder: string,
  live: LogFile,
  progress: Progress | undefined,
  opened: LogFile[],
): Promise<Plan> {
  const last = progress?.live;
  const lost = last && !(last.inode === live.inode && (await holds(live, last))) ? last : undefined;
  const since = progress?.since ?? live.modified;
  const known = progress?.rotated ?? [];
  const { files, compressed } = await openSiblings(folder, live, { since, known, lost }, opened);
  const heir =
    lost &&
    (await findHeir(
      files.filter((file) => file.modified >= since || file.inode === lost.inode),
      lost,
    ));

  const rotated: Plan["rotated"] = [];
  for (const file of files) {
    const end = await endOf(file);
    const own = known.find(({ inode }) => inode === file.inode);
    if (lost && file === heir) rotated.push({ file, from: lost });
    // A copy whose original has not been truncated yet: its lines are read from the original.
    else if (!progress || (!lost && (await holds(live, end)))) rotated.push({ file, from: end });
    else if (own && (await holds(file, own))) rotated.push({ file, from: own });
    else if (isRotatedName(live.name, file.name) && file.modified >= since)
      rotated.push({ file, from: START });
  }
  const unread = known.filter(({ inode }) => !files.some((file) => file.inode === inode));
  const gap =
    (lost !== undefined && !heir) || (progress !== undefined && compressed) || unread.some(isBehind);
  return { rotated, live: last && !lost ? last : START, gap };
}

function isBehind({ offset, size }: Position): boolean {
  return offset < size;
}

/** The renamed file, else a copy of it. */
async function findHeir(files: LogFile[], lost: Position): Promise<LogFile | undefined> {
  const renamed = files.filter(({ inode }) => inode === lost.inode);
  // If nothing had been read there are no bytes to compare, and every file would look like a copy.
  for (const file of lost.offset > 0 ? [...renamed, ...files] : renamed) {
    if (await holds(file, lost)) return file;
  }
  return undefined;
}

async function openSiblings(
  folder: string,
  live: LogFile,
  { since, known, lost }: { since: number; known: Position[]; lost: Position | undefined },
  opened: LogFile[],
): Promise<{ files: LogFile[]; compressed: boolean }> {
  const files: LogFile[] = [];
  let compressed = false;
  for (const name of await namesIn(folder)) {
    const isKin =
      isRotatedName(live.name, name.replace(COMPRESSED, "")) || known.some((old) => old.name === name);
    if (!isKin && !lost) continue;
    const path = join(folder, name);
    const stats = await lstat(path, { bigint: true }).catch((thrown: unknown) => {
      // Unrelated files may vanish at any time. If one of the log's own does, a rotation is under way.
      if (isKin) throw thrown;
    });
    if (!stats) continue;
    const inode = String(stats.ino);
    if (!stats.isFile() || inode === live.inode) continue;
    const mayBeNew = (isKin || name.startsWith(parse(live.name).name)) && stats.mtimeMs >= since;
    if (COMPRESSED.test(name)) compressed ||= isKin && stats.mtimeMs > since;
    else if (mayBeNew || [lost, ...known].some((old) => old?.inode === inode)) {
      const file = await openLogFile(path);
      opened.push(file);
      files.push(file);
    }
  }
  // Within one tick of the file system's clock, the higher number is the older file.
  files.sort((a, b) => a.modified - b.modified || b.name.localeCompare(a.name, "en", { numeric: true }));
  return { files, compressed };
}

/** A log can be readable in a folder that may not be listed. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((thrown: unknown) => {
    if (codeOf(thrown) === "EACCES") return [];
    throw thrown;
  });
}

/** `app.log.1`, `app.log-20260101` or `app-2026-01-01.log`, but not `app-2.log`, which may be another writer's. */
export function isRotatedName(log: string, name: string): boolean {
  if (name.startsWith(log)) return /^[._-](\d[\d._T-]*|old)$/.test(name.slice(log.length));
  const ext = extname(log);
  const stem = log.slice(0, log.length - ext.length);
  const middle = name.slice(stem.length, name.length - ext.length);
  return name === stem + middle + ext && /^[._-]\d{4}-?\d\d-?\d\d[\d._T-]*$/.test(middle);
}
