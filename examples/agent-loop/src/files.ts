import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The loop's folder in a repository, which git ignores. A write is whole or not at all. */
export function filesIn(repo: string) {
  const path = (name = "") => join(repo, ".kit/agent-loop", name);
  const read = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : undefined);
  const write = (name: string, text: string) => {
    if (read(name) === text) return;
    writeFileSync(path(`${name}.tmp`), text, { flush: true });
    renameSync(path(`${name}.tmp`), path(name));
  };
  if (!existsSync(repo)) throw new Error(`There is no folder ${repo}. Give the path of a git repository.`);
  mkdirSync(path(), { recursive: true });
  write(".gitignore", "*\n");
  return { path, read, write };
}
