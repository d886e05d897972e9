import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, lstat, open } from "node:fs/promises";
import { codeOf, messageOf, quote } from "@watch/core/internal";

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
  // The flags cover a swap since the look above.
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
