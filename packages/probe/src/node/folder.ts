import type { Stats } from "node:fs";
import { lstat, opendir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, count, printable } from "@watch/core/internal";
import { digest, openRegular, readAt } from "./file-access.ts";

const MAX_ENTRIES = 10_000;
const MAX_HASHED_BYTES = 256 * 1024;
const LEFT_OUT = [".kit", ".git"];

/** One sorted line for everything under a folder, and the time of its newest file. No link is followed. */
export async function listFolder(
  root: string,
  signal: AbortSignal,
): Promise<{ text: string; modified: number }> {
  const lines: string[] = [];
  let newest: number | undefined;
  for (const name of await namesUnder(root, signal)) {
    signal.throwIfAborted();
    const path = join(root, name);
    try {
      const stats = await lstat(path);
      // A folder's own modification time is not used, since ignored entries change it too.
      if (!stats.isDirectory()) newest = Math.max(newest ?? 0, stats.mtimeMs);
      lines.push(inert(name + (await describe(path, stats))));
    } catch (thrown) {
      if (!isOutOfReach(thrown)) throw thrown;
      // A name that is not UTF-8 is listed by the folder, but cannot be asked for.
      if (codeOf(thrown) === "EACCES" || name.includes("\ufffd")) lines.push(`${inert(name)}  unreadable`);
    }
  }
  return { text: lines.join("\n"), modified: newest ?? (await lstat(root)).mtimeMs };
}

/** Names come first, so that too large a folder is refused before any file is read. */
async function namesUnder(root: string, signal: AbortSignal): Promise<string[]> {
  const names: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    signal.throwIfAborted();
    try {
      for await (const entry of await opendir(join(root, folder), { bufferSize: 256 })) {
        if (LEFT_OUT.includes(entry.name)) continue;
        if (names.push(folder + entry.name) > MAX_ENTRIES) {
          const limit = count(MAX_ENTRIES, "entry", "entries");
          throw new Error(`The folder is over the limit of ${limit}. Watch a smaller one inside it.`);
        }
        if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      }
    } catch (thrown) {
      if (folder === "" || !isOutOfReach(thrown)) throw thrown;
    }
  }
  return names.sort();
}

/** A small file is known by its content, so that saving it unchanged is no change. A large one goes by its time. */
async function describe(path: string, stats: Stats): Promise<string> {
  if (stats.isDirectory()) return "/";
  if (stats.isSymbolicLink()) return ` -> ${await readlink(path)}`;
  if (!stats.isFile()) return "  pipe, socket or device";
  const size = count(stats.size, "byte");
  if (stats.size > MAX_HASHED_BYTES) return `  ${size}  ${stats.mtime.toISOString()}`;
  const handle = await openRegular(path);
  try {
    return `  ${size}  ${digest(await readAt(handle, 0, stats.size))}`;
  } finally {
    await handle.close();
  }
}

function inert(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

function isOutOfReach(thrown: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(thrown) ?? "");
}
