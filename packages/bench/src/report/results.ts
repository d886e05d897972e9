import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem, type } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Result, resultSchema } from "../outcome.ts";
import { chart } from "./chart.ts";
import { withTables } from "./table.ts";

export function setting(tiny: boolean): string {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${tiny ? "tiny" : "full"} size on ${machine}, ${type()}, Node ${process.versions.node}`;
}

/** Puts fresh rows in place of the saved ones, and draws the table and the chart again. */
export function writeResults(root: string, fresh: readonly Result[], order: readonly string[]): void {
  const file = join(root, "packages/bench/results.json");
  const saved = existsSync(file) ? z.array(resultSchema).parse(JSON.parse(readFileSync(file, "utf8"))) : [];
  const results = order.flatMap((name) => [...fresh, ...saved].find((row) => row.name === name) ?? []);
  const page = join(root, "docs/reference/performance.md");
  writeFileSync(file, `${JSON.stringify(results, null, 2)}\n`);
  writeFileSync(page, withTables(readFileSync(page, "utf8"), results));
  execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--write", file, page], { cwd: root });
  writeFileSync(join(root, "docs/images/performance.svg"), chart(results.flatMap(({ figures }) => figures)));
}
