import {
  closeSync,
  createReadStream,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { createInterface } from "node:readline";
import { ifThere, PRIVATE_FILE } from "./files.ts";

/** A log is `NAME.jsonl`. At this size it becomes `NAME.1.jsonl`, which it replaces. */
const ROTATE_AT = 4 * 1024 * 1024;

/** Appends whole lines or nothing. The caller holds the watch's lock. */
export function appendLog(stem: string, lines: readonly string[]): void {
  const fd = openSync(`${stem}.jsonl`, "a+", PRIVATE_FILE);
  const { size } = fstatSync(fd);
  const text = `${endsMidLine(fd, size) ? "\n" : ""}${lines.join("\n")}\n`;
  try {
    writeFileSync(fd, text);
  } catch (thrown) {
    ftruncateSync(fd, size);
    throw thrown;
  } finally {
    closeSync(fd);
  }
  if (size + text.length < ROTATE_AT) return;
  renameSync(`${stem}.jsonl`, `${stem}.1.jsonl`);
  writeFileSync(`${stem}.jsonl`, "", { mode: PRIVATE_FILE });
}

function endsMidLine(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

export async function* readLog(stem: string): AsyncGenerator<string> {
  for (const path of [`${stem}.1.jsonl`, `${stem}.jsonl`]) {
    const fd = ifThere(() => openSync(path, "r"));
    if (fd === undefined) continue;
    const input = createReadStream(path, { fd });
    try {
      for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }))
        if (line) yield line;
    } finally {
      input.destroy();
    }
  }
}
