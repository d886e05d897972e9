import type { FileHandle } from "node:fs/promises";
import { basename } from "node:path";
import * as z from "zod/mini";
import { digest, openRegular, readAt } from "./file-access.ts";

const SIGNED_BYTES = 1024;

/** An open log, or one of its rotated files, as it stood when it was opened. */
export interface LogFile {
  handle: FileHandle;
  name: string;
  /** Without the device, whose number may change at a reboot. */
  inode: string;
  device: string;
  size: number;
  modified: number;
}

export const placeSchema = z.object({
  offset: z.int().check(z.minimum(0)),
  /** Inside a line that was too long, whose start has been given already. */
  skipping: z.boolean(),
  /** An event starts here that may get more lines: since when it has waited, and the file's size at the last poll. */
  held: z.optional(z.object({ since: z.number(), size: z.number() })),
});
export type Place = z.infer<typeof placeSchema>;
export const START: Place = { offset: 0, skipping: false };

/** How far a file has been read, and the means to know that file again. */
export const positionSchema = z.extend(placeSchema, {
  name: z.string(),
  inode: z.string(),
  size: z.number(),
  signature: z.string(),
});
export type Position = z.infer<typeof positionSchema>;

export async function openLogFile(path: string): Promise<LogFile> {
  const handle = await openRegular(path);
  try {
    const { dev, ino, size, mtimeMs } = await handle.stat({ bigint: true });
    return {
      handle,
      name: basename(path),
      inode: String(ino),
      device: String(dev),
      size: Number(size),
      modified: Number(mtimeMs),
    };
  } catch (thrown) {
    await handle.close();
    throw thrown;
  }
}

export async function positionAt(file: LogFile, { offset, skipping, held }: Place): Promise<Position> {
  return {
    name: file.name,
    inode: file.inode,
    size: file.size,
    offset,
    skipping,
    ...(held && { held }),
    signature: await signatureAt(file, offset),
  };
}

export function endOf(file: LogFile): Promise<Position> {
  return positionAt(file, { offset: file.size, skipping: false });
}

/** Whether a file has what was read up to a position. An inode cannot tell: it outlives truncation, and is reused. */
export async function holds(file: LogFile, { offset, signature }: Position): Promise<boolean> {
  return offset <= file.size && (await signatureAt(file, offset)) === signature;
}

/** Both ends of what was read are hashed, because many logs start with the same banner. */
async function signatureAt({ handle }: LogFile, offset: number): Promise<string> {
  const length = Math.min(offset, SIGNED_BYTES);
  const ends = await Promise.all([readAt(handle, 0, length), readAt(handle, offset - length, length)]);
  return digest(Buffer.concat(ends));
}
