import {
  closeSync,
  constants,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, sep } from "node:path";
import { WatchError } from "@watch/core";
import { codeOf, isWatchError, jsonOrNothing, messageOf } from "@watch/core/internal";
import * as z from "zod/mini";

export const PRIVATE_FILE = 0o600;

/** Like `join`, without the tidying that these paths do not need and that a commit would pay for a dozen times. */
export function inside(...parts: readonly string[]): string {
  return parts.join(sep);
}

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A regular file's bytes, or `undefined` if there is no such file. It never blocks on a pipe. */
export function readIfThere(path: string, maxBytes = Number.POSITIVE_INFINITY): Buffer | undefined {
  const stats = statIfThere(path);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new WatchError("not-a-file", `${path} is not a regular file. Move it away.`);
  if (stats.size > maxBytes)
    throw new WatchError(
      "too-large",
      `${path} is over the limit of ${maxBytes / 2 ** 20} MiB. Move text out of it.`,
    );
  const fd = ifThere(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    return readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Asking costs a small part of what an error costs, so it comes first wherever a file is often missing. */
export function statIfThere(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

/** For files that can be made again: one that is missing or damaged gives `undefined`. */
export function readJson<Schema extends z.core.$ZodType>(
  path: string,
  schema: Schema,
): z.output<Schema> | undefined {
  const text = readIfThere(path)?.toString();
  return text === undefined ? undefined : z.safeParse(schema, jsonOrNothing(text)).data;
}

export function ifThere<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (thrown) {
    if (codeOf(thrown) === "ENOENT") return undefined;
    throw thrown;
  }
}

/** For tidying and hints, whose failure must not undo or hide the result of the real work. */
export function ifPossible(work: () => void): void {
  try {
    work();
  } catch {
    // The next write that matters reports what is wrong with the disk.
  }
}

/**
 * Replaces files so that a crash or a full disk tears none. All are written aside and flushed
 * before the first is renamed into place, and they are renamed in order. The caller must be the
 * only writer of these paths, because the names used aside are fixed.
 */
export function replaceFiles(
  files: readonly { path: string; bytes: Uint8Array | string }[],
  durable = true,
): void {
  const staged = files.map(({ path, bytes }) => {
    const target = targetOf(path);
    return { target, aside: inside(dirname(target), `.${basename(target)}.new`), bytes };
  });
  try {
    for (const { aside, bytes } of staged) writeFileSync(aside, bytes, { mode: PRIVATE_FILE });
    // Flushed only once all are written, so that the first flush carries what they share on the disk.
    if (durable) for (const { aside } of staged) flush(aside, "r+");
    for (const { aside, target } of staged) renameSync(aside, target);
  } catch (thrown) {
    for (const { aside } of staged) ifPossible(() => rmSync(aside, { force: true }));
    throw thrown;
  }
  if (durable) for (const folder of new Set(staged.map(({ target }) => dirname(target)))) flushFolder(folder);
}

/** A file that is a link is replaced where it points, so that the link stays. */
function targetOf(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return (isLink && ifThere(() => realpathSync.native(path))) || path;
}

/** A rename is durable only once its folder is. Windows cannot open a folder, and does not need to. */
function flushFolder(path: string): void {
  if (process.platform !== "win32") flush(path, "r");
}

function flush(path: string, flags: string): void {
  const fd = openSync(path, flags);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

const FIXES: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space",
  EDQUOT: "The disk quota is used up. Free some space",
  EFBIG: "The file is over the size that this process may write. Raise the limit",
  EROFS: "The disk is read-only. Use a folder that can be written",
  EACCES: "Permission is denied. Run as the files' owner",
  EPERM: "Permission is denied. Run as the files' owner",
};

/** Says what a failed file operation means to the user. */
export function diskError(thrown: unknown, folder: string): WatchError {
  if (isWatchError(thrown)) return thrown;
  const fix = FIXES[codeOf(thrown) ?? ""] ?? "Check the folder";
  return new WatchError(
    "store-failed",
    `Cannot use ${folder} (${messageOf(thrown)}). ${fix}; no file was torn.`,
  );
}
