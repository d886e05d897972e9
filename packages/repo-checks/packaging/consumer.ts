import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { attempt, run } from "./programs.ts";

/** An empty project, far from this checkout and its `node_modules`. */
export function consumer() {
  const dir = mkdtempSync(join(inject("packed").scratch, "consumer-"));
  const placed = (file: string) => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    return join(dir, file);
  };
  writeFileSync(placed("package.json"), JSON.stringify({ name: "consumer", private: true }));
  return {
    dir,
    run: (...command: string[]) => run(dir, ...command),
    attempt: (...command: string[]) => attempt(dir, ...command),
    watchctl: (...args: string[]) => attempt(dir, join(dir, "node_modules/.bin/watchctl"), ...args),
    read: (file: string) => readFileSync(join(dir, file), "utf8"),
    write: (file: string, text: string) => writeFileSync(placed(file), text),
    copy: (fixture: string, file = fixture) =>
      copyFileSync(new URL(`fixtures/${fixture}`, import.meta.url), placed(file)),
  };
}

export type Consumer = ReturnType<typeof consumer>;
