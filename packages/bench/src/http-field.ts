import { type Contender, measure } from "./contender.ts";
import { isInstalled, type Lab } from "./lab.ts";
import { monit } from "./peers/monit.ts";
import { prometheus } from "./peers/prometheus.ts";
import { poller, startTarget } from "./target.ts";

const fields = new WeakMap<Lab, ReturnType<typeof runField>>();

/** Runs the long-lived HTTP contenders at once and at one pace. The CPU and memory rows share the run. */
export function httpField(lab: Lab) {
  const field = fields.get(lab) ?? runField(lab);
  fields.set(lab, field);
  return field;
}

export function absent(...programs: string[]): string[] {
  return programs.filter((name) => !isInstalled(name)).map((name) => `${name} is not installed`);
}

export const PROMETHEUS = ["prometheus", "prometheus-blackbox-exporter"];

async function runField(lab: Lab) {
  const load = lab.tiny ? { count: 100, everyMs: 1_000 } : { count: 1_000, everyMs: 5_000 };
  const fewer = { ...load, count: load.count / 10 };
  const site = await startTarget(lab);
  const run = (contender: Contender, { count, everyMs } = load) =>
    measure(contender, {
      rounds: lab.rounds,
      windowMs: everyMs,
      windowPolls: count,
      warmPolls: count * (lab.tiny ? 4 : 5),
    });
  const runWatches = async (name: string, size: typeof load) => {
    const watches = poller(lab, "watches", site(name), size);
    return { ...(await run(watches, size)), count: size.count, heap: await watches.programs[0].ask("heap") };
  };
  const [ours, few, undici, byMonit, byPrometheus] = await Promise.all([
    runWatches("ours", load),
    runWatches("few", fewer),
    run(poller(lab, "undici", site("undici"), load)),
    isInstalled("monit") ? run(monit(lab, site("monit"), load)) : undefined,
    PROMETHEUS.every(isInstalled) ? prometheus(lab, site("prometheus"), load).then(run) : undefined,
  ]);
  return { ours, few, undici, monit: byMonit, prometheus: byPrometheus };
}
