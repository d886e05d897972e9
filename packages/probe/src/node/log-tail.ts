import { resolve } from "node:path";
import { readAt } from "./file-access.ts";
import { openLogFile } from "./log-position.ts";
import { toText } from "./text.ts";

const TAIL_BYTES = 64 * 1024;

/** The last lines that a log already has, whatever a watch of it would match. */
export async function tailOf(dir: string, path: string): Promise<string[]> {
  const { handle, size } = await openLogFile(resolve(dir, path));
  try {
    return toText(await readAt(handle, Math.max(0, size - TAIL_BYTES), TAIL_BYTES)).split("\n");
  } finally {
    await handle.close();
  }
}
