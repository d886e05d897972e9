import { existsSync } from "node:fs";
import { join } from "node:path";
import { figure } from "../figure.ts";
import { ROOT } from "../lab.ts";
import { replay } from "../replay.ts";
import type { Row } from "../row.ts";

const FOLDER = "../shared/traces";
const TRACES = { curc: "upptime-curc.csv", toro: "upptime-toro.csv", nab: "nab-thresholds.csv" };

/** The targets are wakes, wrong hours and minutes late. */
const RULES: { rule: string; flags: string[]; targets: Record<string, number[]> }[] = [
  { rule: "backoff", flags: [], targets: { curc: [509, 45] } },
  { rule: "learned waits", flags: ["--wake-cost", "10m"], targets: { "All three": [1_560, 195, 1] } },
];

type Run = Awaited<ReturnType<typeof replay>>;
const sum = (runs: Run[], of: (run: Run) => number) => runs.reduce((total, run) => total + of(run), 0);

export const trace: Row = {
  name: "trace",
  title: "Three real histories, under both rules",
  async run(lab) {
    const absent = Object.values(TRACES).find((file) => !existsSync(join(ROOT, FOLDER, file)));
    if (absent) return { figures: [], noticed: 0, skipped: [`${FOLDER}/${absent} is absent`] };
    const figures = [];
    let changes = 0;
    for (const { rule, flags, targets } of RULES) {
      const costs = (name: string, runs: Run[]) => [
        figure(`${name}, ${rule}: wakes`, "", [sum(runs, (run) => run.wakes)], targets[name]?.[0]),
        figure(
          `${name}, ${rule}: told state wrong`,
          "hours",
          [sum(runs, (run) => run.wrongHours)],
          targets[name]?.[1],
        ),
      ];
      const all = [];
      for (const [name, file] of Object.entries(TRACES)) {
        const run = await replay(lab, join(ROOT, FOLDER, file), "--every", "2m", ...flags);
        if (run.wakes === 0) throw new Error(`The gate never woke on ${file}.`);
        figures.push(...costs(name, [run]));
        all.push(run);
      }
      const late = sum(all, ({ recoveries }) => recoveries.count * (recoveries.meanLateMinutes ?? 0));
      const mean = late / sum(all, ({ recoveries }) => recoveries.count);
      figures.push(
        ...costs("All three", all),
        figure(`All three, ${rule}: recoveries told late`, "min", [mean], targets["All three"]?.[2]),
      );
      changes = sum(all, (run) => run.changes);
    }
    figures.push(figure("All three, no gate: wakes", "", [changes]));
    return { figures, noticed: changes };
  },
};
