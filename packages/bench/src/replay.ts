import { join } from "node:path";
import * as z from "zod/mini";
import { type Lab, WATCHCTL } from "./lab.ts";

const summarySchema = z.object({
  polls: z.int(),
  wakes: z.int(),
  changes: z.int(),
  wrongHours: z.number(),
  recoveries: z.object({ count: z.int(), meanLateMinutes: z.nullable(z.number()) }),
});

/** Runs `watchctl replay` on a CSV with the columns `time`, `site` and `status`. */
export async function replay(lab: Lab, trace: string, ...flags: string[]) {
  const node = ["--import", join(lab.compiled, "peak-memory.mjs"), WATCHCTL];
  const columns = ["--time", "time", "--state", "status", "--by", "site"];
  const start = performance.now();
  const program = lab.start(process.execPath, [...node, "replay", trace, "--json", ...columns, ...flags]);
  const lines = await program.finish();
  const ms = performance.now() - start;
  const summary = summarySchema.parse(JSON.parse(lines.findLast((line) => line.startsWith("{")) ?? "null"));
  return { ...summary, ms, peakKb: Number(program.said("peak")[0]) };
}
