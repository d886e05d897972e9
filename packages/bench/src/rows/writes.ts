import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { prove, warmUp } from "../contender.ts";
import { figure } from "../figure.ts";
import type { Row } from "../row.ts";
import { poller, startTarget } from "../target.ts";

const LOAD = { count: 20, everyMs: 100 };

function fileTimes(root: string): Map<string, number> {
  const times = new Map<string, number>();
  for (const path of readdirSync(root, { recursive: true, encoding: "utf8" })) {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isFile()) times.set(path, stats.mtimeMs);
  }
  return times;
}

export const writes: Row = {
  name: "writes",
  title: "Writes of unchanged polls",
  async run(lab) {
    const dir = lab.folder();
    const root = join(dir, ".kit/watch");
    const watches = poller(lab, "watches", (await startTarget(lab))("ours"), LOAD, dir);
    await warmUp(watches, 5 * LOAD.count);

    const before = { times: fileTimes(root), polls: await watches.polls() };
    const written = () => [...fileTimes(root)].filter(([path, at]) => before.times.get(path) !== at);
    const ofWatches = () => written().filter(([path]) => !path.startsWith(".")).length;
    await sleep(lab.tiny ? 500 : 11_000);
    const figures = [
      figure("Files of a watch that were written", "", [ofWatches()], 0),
      figure("Files of the process that were written", "", [written().length - ofWatches()], 1),
      figure("Unchanged polls meanwhile", "", [(await watches.polls()) - before.polls]),
    ];
    const noticed = await prove(watches);
    await watches.programs[0].until("a change showed in the file times", () => ofWatches() > 0);
    return { figures, noticed };
  },
};
