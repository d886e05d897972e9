import {
  closeSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { ifPossible, PRIVATE_FILE, readIfThere } from "./files.ts";

/** A log is `NAME.jsonl`. At this size it becomes `NAME.1.jsonl`, which it replaces. */
const ROTATE_AT = 4 * 1024 * 1024;

/** Appends whole lines or nothing. The caller holds the watch's lock. */
export function appendLog(stem: string, lines: readonly string[]): void {
  const path = `${stem}.jsonl`;
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT)
    renameSync(path, `${stem}.1.jsonl`);
  const fd = openSync(path, "a+", PRIVATE_FILE);
  try {
    const { size } = fstatSync(fd);
    try {
      writeFileSync(fd, `${endsMidLine(fd, size) ? "\n" : ""}${lines.join("\n")}\n`);
    } catch (thrown) {
      ifPossible(() => ftruncateSync(fd, size));
      throw thrown;
    }
  } finally {
    closeSync(fd);
  }
}

function endsMidLine(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

/** Rotation keeps each file small enough to read whole. */
export function* readLog(stem: string): Generator<string> {
  for (const path of [`${stem}.1.jsonl`, `${stem}.jsonl`])
    yield* readIfThere(path)?.toString().split(/\r?\n/).filter(Boolean) ?? [];
}
