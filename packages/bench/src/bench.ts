import { parseArgs } from "node:util";
import { inWords } from "./figure.ts";
import { Lab, ROOT } from "./lab.ts";
import type { Outcome, Result } from "./outcome.ts";
import { setting, writeResults } from "./report/results.ts";
import type { Row } from "./row.ts";
import { bundles } from "./rows/bundles.ts";
import { burst } from "./rows/burst.ts";
import { cold } from "./rows/cold.ts";
import { command } from "./rows/command.ts";
import { delta } from "./rows/delta.ts";
import { fleet } from "./rows/fleet.ts";
import { gate } from "./rows/gate.ts";
import { guard } from "./rows/guard.ts";
import { http } from "./rows/http.ts";
import { ledger } from "./rows/ledger.ts";
import { logs } from "./rows/logs.ts";
import { memory } from "./rows/memory.ts";
import { pass } from "./rows/pass.ts";
import { scale } from "./rows/scale.ts";
import { sets } from "./rows/sets.ts";
import { simulate } from "./rows/simulate.ts";
import { start } from "./rows/start.ts";
import { states } from "./rows/states.ts";
import { trace } from "./rows/trace.ts";
import { writes } from "./rows/writes.ts";

const ROWS = [
  command,
  http,
  memory,
  scale,
  start,
  burst,
  states,
  sets,
  logs,
  cold,
  guard,
  writes,
  gate,
  delta,
  pass,
  trace,
  bundles,
  ledger,
  simulate,
  fleet,
];
const NAMES = ROWS.map(({ name }) => name);

function choose(only: string | undefined): Row[] {
  const wanted = only?.split(",").map((name) => name.trim()) ?? NAMES;
  const unknown = wanted.find((name) => !NAMES.includes(name));
  if (unknown !== undefined)
    throw new Error(`There is no row "${unknown}". Choose from ${NAMES.join(", ")}.`);
  return ROWS.filter(({ name }) => wanted.includes(name));
}

function print({ figures, noticed, skipped = [] }: Outcome): void {
  for (const { label, value, spread, target, verdict } of figures.map(inWords)) {
    const cells = [label.padEnd(52), value.padStart(18), spread.padEnd(20), target.padEnd(10), verdict];
    console.log(`  ${cells.join("  ")}`.trimEnd());
  }
  if (noticed > 0) console.log(`  noticed ${noticed} changes`);
  for (const why of skipped) console.log(`  skipped: ${why}`);
}

const messageOf = (thrown: unknown) => (thrown instanceof Error ? thrown.message : String(thrown));

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { only: { type: "string" }, tiny: { type: "boolean" }, write: { type: "boolean" } },
  });
  const { only, tiny = false, write } = values;
  const rows = choose(only);
  if (process.platform !== "linux") throw new Error("The benchmark reads /proc, so it needs Linux.");

  const lab = new Lab(tiny);
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => void lab.close().finally(() => process.exit(130)));
  const results: Result[] = [];
  console.log(`At ${setting(tiny)}. Each figure is a median, then its range.`);
  for (const { name, title, run } of rows) {
    const began = performance.now();
    console.log(`\n${name}: ${title}`);
    try {
      const outcome = await run(lab);
      print(outcome);
      results.push({ name, title, setting: setting(tiny), ...outcome });
    } catch (thrown) {
      console.log(`  FAILED: ${messageOf(thrown)}`);
      process.exitCode = 1;
    }
    await lab.endPrograms();
    console.log(`  took ${((performance.now() - began) / 1_000).toFixed(1)} s`);
  }
  if (write) writeResults(ROOT, results, NAMES);
  await lab.close();
}

main().catch((thrown) => {
  console.error(messageOf(thrown));
  process.exit(2);
});
