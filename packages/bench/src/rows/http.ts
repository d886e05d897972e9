import { figure, ratio } from "../figure.ts";
import { absent, httpField, PROMETHEUS } from "../http-field.ts";
import { isInstalled } from "../lab.ts";
import { measureUrlwatch } from "../peers/urlwatch.ts";
import { sum } from "../process-tree.ts";
import type { Row } from "../row.ts";
import { startTarget } from "../target.ts";

export const http: Row = {
  name: "http",
  title: "HTTP watches: CPU",
  async run(lab) {
    const { ours, undici, prometheus, monit } = await httpField(lab);
    await lab.endPrograms();
    const urlwatch = isInstalled("urlwatch")
      ? await measureUrlwatch(lab, (await startTarget(lab))("urlwatch"), ours.count)
      : undefined;
    const others = [
      { name: "bare undici", run: undici, target: 1.8 },
      { name: "Prometheus with blackbox", run: prometheus, target: 0.2 },
      { name: "urlwatch", run: urlwatch, target: 0.2 },
      { name: "monit", run: monit },
    ].flatMap(({ run, ...other }) => (run ? [{ ...other, ...run }] : []));
    return {
      figures: [
        ...others.map(({ name, cpu, target }) => ratio(`HTTP poll CPU / ${name}`, ours.cpu, cpu, target)),
        figure(`CPU a poll: ${ours.count.toLocaleString("en-US")} watches`, "ms", ours.cpu),
        ...others.map(({ name, cpu }) => figure(`CPU a poll: ${name}`, "ms", cpu)),
      ],
      noticed: ours.noticed + sum(others.map(({ noticed }) => noticed)),
      skipped: absent(...PROMETHEUS, "urlwatch", "monit"),
    };
  },
};
