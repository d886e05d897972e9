import { figure, median, ratio } from "../figure.ts";
import { absent, httpField, PROMETHEUS } from "../http-field.ts";
import type { Row } from "../row.ts";

export const memory: Row = {
  name: "memory",
  title: "HTTP watches: memory",
  async run(lab) {
    const { ours, few, prometheus, monit } = await httpField(lab);
    const extra = ours.count - few.count;
    const perWatch = ours.memory.map((mb) => ((mb - median(few.memory)) * 2 ** 20) / extra);
    const figures = [
      prometheus && ratio("Resident memory / Prometheus with blackbox", ours.memory, prometheus.memory, 1),
      figure(`Resident: ${ours.count.toLocaleString("en-US")} watches`, "MB", ours.memory),
      prometheus && figure("Resident: Prometheus with blackbox", "MB", prometheus.memory),
      monit && figure("Resident: monit", "MB", monit.memory),
      figure("Resident for each extra watch", "bytes", perWatch),
      figure("Live heap for each extra watch", "bytes", [(ours.heap - few.heap) / extra]),
    ].filter((each) => each !== undefined);
    return { figures, noticed: ours.noticed + few.noticed, skipped: absent(...PROMETHEUS, "monit") };
  },
};
