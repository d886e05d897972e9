import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Writes a private file. A reader finds the old text or the new, never a part. */
export function writeWhole(file: string, text: string): void {
  const aside = `${file}.${process.pid}.new`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(aside, text, { mode: 0o600 });
  renameSync(aside, file);
}
