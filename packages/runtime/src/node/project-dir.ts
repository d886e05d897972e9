import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** The git top level above `from`, else `from` itself. */
export function projectDir(from: string = process.cwd()): string {
  for (let dir = resolve(from); ; dir = dirname(dir)) {
    if (existsSync(join(dir, ".git"))) return dir;
    if (dir === dirname(dir)) return resolve(from);
  }
}

/** The main checkout, if `dir` is a linked git worktree. Git leaves a file there that names its own folder, which names the shared one. */
export function mainCheckout(dir: string): string | undefined {
  if (!statSync(join(dir, ".git"), { throwIfNoEntry: false })?.isFile()) return undefined;
  const own = resolve(
    dir,
    readFileSync(join(dir, ".git"), "utf8")
      .replace(/^gitdir:/, "")
      .trim(),
  );
  // A submodule has such a file too, but shares no folder.
  if (!existsSync(join(own, "commondir"))) return undefined;
  const shared = resolve(own, readFileSync(join(own, "commondir"), "utf8").trim());
  return basename(shared) === ".git" ? dirname(shared) : undefined;
}
