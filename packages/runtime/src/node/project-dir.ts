import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** The git top level above `from`, else `from` itself. */
export function projectDir(from: string = process.cwd()): string {
  for (let dir = resolve(from); ; dir = dirname(dir)) {
    if (existsSync(join(dir, ".git"))) return dir;
    if (dir === dirname(dir)) return resolve(from);
  }
}
