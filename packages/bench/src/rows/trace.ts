import { existsSync } from "node:fs";
import { join } from "node:path";
import { figure } from "../figure.ts";
import { ROOT } from "../lab.ts";
import { replay } from "../replay.ts";
import type { Row } from "../row.ts";

const TRACE = "../shared/traces/upptime-curc.csv";

export const trace: Row = {
  name: "trace",
  title: "Three months of uptime checks",
  async run(lab) {
    const path = join(ROOT, TRACE);
    if (!existsSync(path)) return { figures: [], noticed: 0, skipped: [`${TRACE} is absent`] };
    const gated = await replay(lab, path, "--every", "2m");
    const cron = await replay(lab, path, "--every", "5m");
    if (gated.wakes === 0) throw new Error("The gate never woke.");
    return {
      figures: [
        figure("Wakes on the trace", "", [gated.wakes], 509),
        figure("Time with the told state wrong", "hours", [gated.wrongHours], 45),
        figure("Wakes of a five-minute cron for each site", "", [cron.polls]),
        figure("Wakes on every change", "", [gated.changes]),
      ],
      noticed: gated.changes,
    };
  },
};
