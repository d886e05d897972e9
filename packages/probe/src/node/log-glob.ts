import { lstat, realpath } from "node:fs/promises";
import { dirname, join, parse, relative, resolve } from "node:path";
import type { StreamBatch } from "@watch/core";
import { codeOf, quote } from "@watch/core/internal";
import * as z from "zod/mini";
import { faultOf, locate, type Scope, scopeSchema } from "./file-access.ts";
import type { Batch } from "./log-batch.ts";
import { lastLineStart, readLines } from "./log-lines.ts";
import {
  endOf,
  holds,
  type LogFile,
  openLogFile,
  type Place,
  positionAt,
  positionSchema,
  START,
} from "./log-position.ts";
import { COMPRESSED, isRotatedName, namesIn } from "./log-rotation.ts";

const MAX_FILES = 500;
const NO_LINKS: Scope = { linkedFolder: false, outside: [] };

const followedSchema = z.extend(positionSchema, { path: z.string() });
type Followed = z.infer<typeof followedSchema>;

export const globCursorSchema = z.object({
  glob: z.string(),
  /** Whether the folder in which the glob starts was reached through a link at the first poll. */
  linkedFolder: z.boolean(),
  /** The files that were reached through links at the first poll. No later one may lead out of its folder. */
  links: z.array(z.tuple([z.string(), scopeSchema])),
  files: z.array(followedSchema),
  /** The time of the newest file at the last poll. A rotated file that is older, and not listed, has nothing new. */
  since: z.number(),
});
export type GlobCursor = z.infer<typeof globCursorSchema>;

/** Its cursor records that the first poll found no file, so that one which appears is read from its start. */
export class NoMatch extends Error {
  readonly cursor: GlobCursor;

  constructor(cursor: GlobCursor) {
    super(`Cannot read ${quote(cursor.glob)}: it does not exist, and no log matches it. Check the path.`);
    this.cursor = cursor;
  }
}

interface Found {
  file: LogFile;
  /** As the glob spells it. */
  path: string;
  real: string;
  /** Whether it has been rotated to a name that the glob does not match. */
  hasLeft: boolean;
}

export function exists(dir: string, path: string): Promise<boolean> {
  return lstat(resolve(dir, path)).then(
    () => true,
    (thrown: unknown) => codeOf(thrown) === "EACCES",
  );
}

/**
 * Gives the batch the new lines of every log that matches, each after its file's path. It gives nothing if a file
 * was rewritten meanwhile. What it opens is added to `opened`, for the caller to close.
 */
export async function readGlob(
  { path: glob, from }: { path: string; from: "end" | "start" },
  { dir, cursor, signal }: { dir: string; cursor: GlobCursor | undefined; signal: AbortSignal },
  batch: Batch,
  opened: LogFile[],
): Promise<(Pick<StreamBatch, "items" | "cursor"> & { unread: number; gaps: string[] }) | undefined> {
  const { matches, linkedFolder, links } = await openMatches(glob, dir, cursor, signal, opened);
  if (matches.length === 0) throw new NoMatch({ glob, linkedFolder, links, files: [], since: 0 });
  const known = cursor?.files ?? [];
  const found = [
    ...matches,
    ...(await openRotated(matches, known, cursor?.since ?? newest(matches), opened)),
  ];
  found.sort(oldestFirst);
  const { places, gaps } = await recognise(found, known);

  const readings = [];
  for (const one of found) {
    const { file, hasLeft } = one;
    const asOpened = await endOf(file);
    const first = cursor ? START : hasLeft ? asOpened : from === "end" ? await lastLineStart(file) : START;
    const place = places.get(one) ?? first;
    readings.push({ ...one, asOpened, place, pending: file.size - place.offset, items: [] as string[] });
  }
  // Each file gets an equal share of what is left, so what the quiet ones do not use goes to the busy ones.
  const waiting = readings.filter(({ pending }) => pending > 0).sort((a, b) => a.pending - b.pending);
  let unread = 0;
  for (const [at, reading] of waiting.entries()) {
    const { file, path } = reading;
    const before = batch.items.length;
    batch.share(waiting.length - at, `${path}: `);
    // Once its writer has moved on to the new file, a rotated one gets no more.
    const isFinished = matches.some(
      (live) => path.startsWith(live.path) && isCopyName(live, reading) && live.file.size > 0,
    );
    reading.place = await readLines(file, reading.place, isFinished, batch);
    reading.items = batch.items.slice(before);
    if (batch.isFull()) unread += file.size - reading.place.offset;
  }

  const since = newest(found);
  const files: Followed[] = [];
  for (const { file, path, place, pending, hasLeft, asOpened } of readings) {
    // The poll that follows at once says nothing of whether an event has stopped growing.
    const held = place.held && unread > 0 ? { ...place.held, size: -1 } : place.held;
    if (!hasLeft || pending > 0 || file.modified >= since)
      files.push({ ...(await positionAt(file, { ...place, held })), path });
    if (!(await holds(file, asOpened))) return undefined;
  }
  const items = readings.flatMap((reading) => reading.items);
  return { items, cursor: { glob, linkedFolder, links, files, since }, unread, gaps };
}

/** Within one tick of the file system's clock, `app.log.2` is older than `app.log.1`. */
function oldestFirst(a: Found, b: Found): number {
  const rotations = ({ path }: Found) => Number(/\.(\d{1,3})$/.exec(path)?.[1] ?? -1);
  return a.file.modified - b.file.modified || rotations(b) - rotations(a);
}

function newest(found: readonly Found[]): number {
  return Math.max(...found.map(({ file }) => file.modified));
}

async function openMatches(
  glob: string,
  dir: string,
  cursor: GlobCursor | undefined,
  signal: AbortSignal,
  opened: LogFile[],
) {
  // The folders that exist are taken as they are spelt, so `app/[id]/*.log` needs no escapes.
  let base = dirname(glob);
  while (base !== dirname(base) && !(await exists(dir, base))) base = dirname(base);
  const given = resolve(await realpath(dir), base);
  const cwd = await realpath(given);
  const linkedFolder = cursor?.linkedFolder ?? cwd !== given;

  const { glob: list } = await import("tinyglobby");
  const listed = await list(relative(base, glob), { cwd, expandDirectories: false, signal });
  const names = listed.filter((name) => !COMPRESSED.test(name)).sort();
  if (names.length > MAX_FILES)
    throw new Error(
      `${quote(glob)} matches ${names.length} files, and the limit is ${MAX_FILES}. Narrow it, or move old logs away.`,
    );

  const scopes = new Map(cursor?.links);
  const links: GlobCursor["links"] = [];
  const matches = new Map<string, Found>();
  for (const name of names) {
    const path = join(base, name);
    try {
      const allowed = cursor && (scopes.get(path) ?? NO_LINKS);
      const { real, scope } = await locate(dir, join(linkedFolder ? cwd : given, name), allowed);
      if (scope.linkedFolder || scope.outside.length > 0) links.push([path, scope]);
      if (!(await lstat(real)).isFile()) continue;
      const file = await openLogFile(real);
      opened.push(file);
      // A file with two names, such as `current.log` and its target, is read once. Two disks may share an inode.
      const identity = `${file.device} ${file.inode}`;
      if (!matches.has(identity) || real === join(cwd, name))
        matches.set(identity, { file, path, real, hasLeft: false });
    } catch (thrown) {
      throw codeOf(thrown) === "ENOENT" ? thrown : new Error(faultOf(path, thrown), { cause: thrown });
    }
  }
  return { matches: [...matches.values()], linkedFolder, links };
}

/** The files that were rotated out of the glob, as `app.log.1` is from `*.log`, and may have lines not yet read. */
async function openRotated(
  matches: readonly Found[],
  known: readonly Followed[],
  since: number,
  opened: LogFile[],
): Promise<Found[]> {
  const inodes = new Set(matches.map(({ file }) => file.inode));
  const reals = new Set(matches.map(({ real }) => real));
  const missing = known.filter(({ inode }) => !inodes.has(inode));
  const rotated: Found[] = [];
  for (const [folder, path] of new Map(matches.map(({ real, path }) => [dirname(real), path]))) {
    const neighbours = matches.filter(({ real }) => dirname(real) === folder);
    for (const name of await namesIn(folder)) {
      const real = join(folder, name);
      if (reals.has(real) || COMPRESSED.test(name)) continue;
      const isKin = neighbours.some(({ file }) => isRotatedName(file.name, name));
      const renamed = missing.filter((old) => name.startsWith(parse(old.name).name));
      if (!isKin && renamed.length === 0) continue;
      const stats = await lstat(real, { bigint: true });
      const inode = String(stats.ino);
      if (!stats.isFile() || inodes.has(inode)) continue;
      if (!(isKin && stats.mtimeMs >= since) && !renamed.some((old) => old.inode === inode)) continue;
      const file = await openLogFile(real);
      opened.push(file);
      rotated.push({ file, path: join(dirname(path), name), real, hasLeft: true });
    }
  }
  return rotated;
}

/** Where to go on in each file that has been read before, under any name, and the paths that may have lost lines. */
async function recognise(found: readonly Found[], known: readonly Followed[]) {
  const places = new Map<Found, Place>();
  const lost: Followed[] = [];
  for (const old of known) {
    const renamed = found.filter((one) => one.file.inode === old.inode && !places.has(one));
    const same = await findHolder(renamed, old);
    if (same) places.set(same, old);
    else lost.push(old);
  }
  const gaps: string[] = [];
  const intact = [...places.keys()];
  for (const old of lost) {
    const copies = found.filter((one) => one.path === old.path || isCopyName(old, one));
    // If nothing had been read there are no bytes to compare, and every file would look like a copy.
    const copy = old.offset > 0 ? await findHolder(copies.reverse(), old) : undefined;
    const isReplaced = found.some((one) => one.path === old.path && !intact.includes(one));
    if (copy) places.set(copy, old);
    else if (isReplaced || old.offset < old.size) gaps.push(old.path);
  }
  // A copy whose original has not been truncated yet: its lines are read from the original.
  for (const one of found.filter((one) => !places.has(one))) {
    for (const original of intact.filter((original) => isCopyName(original, one))) {
      const end = await endOf(one.file);
      if (await holds(original.file, end)) places.set(one, end);
    }
  }
  return { places, gaps };
}

async function findHolder(candidates: readonly Found[], old: Followed): Promise<Found | undefined> {
  for (const one of candidates) if (await holds(one.file, old)) return one;
  return undefined;
}

function isCopyName(original: { path: string }, copy: { path: string }): boolean {
  return isRotatedName(original.path, copy.path);
}
