import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, lstat, open, readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { codeOf, messageOf, quote } from "@watch/core/internal";
import * as z from "zod/mini";

const MISSING = "it does not exist. Check the path";
const CAUSES: Record<string, string> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  ELOOP: "its links form a loop. Mend them",
  EACCES: "permission is denied. Give the watch's user access to it",
};

/** Opens a regular file. Anything else is refused unopened, since even opening a pipe disturbs its writer. */
export async function openRegular(real: string): Promise<FileHandle> {
  const stats = await lstat(real);
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? "a folder" : "a pipe, socket or device";
    throw new Error(`${quote(real)} is ${kind}. Give the path of a regular file.`);
  }
  // The flags guard against the path being replaced by a link or a pipe since it was checked.
  return open(real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
}

/** Up to `length` bytes: fewer only where the file ends. */
export async function readAt(handle: FileHandle, offset: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await handle.read(bytes, filled, length - filled, offset + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** The start of the SHA-256, as `sha256sum` shows it. */
export function digest(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}

/** Why a path could not be read, in plain words. */
export function faultOf(path: string, thrown: unknown): string {
  const cause = CAUSES[codeOf(thrown) ?? ""];
  return cause ? `Cannot read ${quote(path)}: ${cause}.` : messageOf(thrown);
}

export const pathSchema = z.string().check(
  z.minLength(1, "is empty. Give a path"),
  z.refine((path) => !path.includes("\0"), "holds a NUL character. Remove it"),
);

/** The links that a path already had when it was first found. Those were its owner's choice. */
export const scopeSchema = z.object({
  /** Whether its folder was reached through one, as in `current/app.log`. */
  linkedFolder: z.boolean(),
  /** Where the path itself led, if that was out of its folder. */
  outside: z.array(z.string()),
});
export type Scope = z.infer<typeof scopeSchema>;

/** Follows a path's links. With the `scope` of an earlier look, it throws if they now lead elsewhere. */
export async function locate(
  dir: string,
  path: string,
  scope?: Scope,
): Promise<{ real: string; scope: Scope }> {
  const given = resolve(await realpath(dir), path);
  const [real, folder] = await Promise.all([realpath(given), realpath(dirname(given))]);
  if (!scope) {
    const outside = isInside(folder, real) ? [] : await reachOf(join(folder, basename(given)), real);
    return { real, scope: { linkedFolder: folder !== dirname(given), outside } };
  }
  const allowed = [scope.linkedFolder ? folder : dirname(given), ...scope.outside];
  if (allowed.some((root) => isInside(root, real))) return { real, scope };
  throw new Error(
    `Refused a link out of the folder: ${quote(path)} now leads to ${quote(real)}. To watch that, give its path.`,
  );
}

async function reachOf(link: string, real: string): Promise<string[]> {
  if ((await stat(real)).isDirectory()) return [real];
  // The target may itself be a link, which may be repointed within its own folder.
  const target = resolve(dirname(link), await readlink(link));
  return [dirname(real), await realpath(dirname(target))];
}

function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
