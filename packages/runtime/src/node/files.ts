import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { WatchError } from "@watch/core";
import { codeOf, isWatchError, jsonOrNothing, messageOf } from "@watch/core/internal";
import * as z from "zod/mini";

export const PRIVATE_FILE = 0o600;

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A regular file's bytes, or `undefined` if there is no such file. It never blocks on a pipe. */
export function readIfThere(path: string, maxBytes = Number.POSITIVE_INFINITY): Buffer | undefined {
  const fd = ifThere(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new WatchError("not-a-file", `${path} is not a regular file. Move it away.`);
    if (stats.size <= maxBytes) return readFileSync(fd);
    throw new WatchError(
      "too-large",
      `${path} is over the limit of ${maxBytes / 2 ** 20} MiB. Move text out of it.`,
    );
  } finally {
    closeSync(fd);
  }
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
    const target = ifThere(() => realpathSync.native(path)) ?? path;
    return { target, aside: join(dirname(target), `.${basename(target)}.new`), bytes };
  });
  try {
    for (const { aside, bytes } of staged)
      writeFileSync(aside, bytes, { mode: PRIVATE_FILE, flush: durable });
    for (const { aside, target } of staged) renameSync(aside, target);
  } catch (thrown) {
    for (const { aside } of staged) ifPossible(() => rmSync(aside, { force: true }));
    throw thrown;
  }
  if (durable) for (const folder of new Set(staged.map(({ target }) => dirname(target)))) flushFolder(folder);
}

/** A rename is durable only once its folder is. Windows cannot open a folder, and does not need to. */
function flushFolder(path: string): void {
  if (process.platform === "win32") return;
  const fd = openSync(path, "r");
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
