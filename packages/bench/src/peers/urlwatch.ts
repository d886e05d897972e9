import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "../lab.ts";
import { reapedCpuMs } from "../process-tree.ts";
import { noticed } from "../row.ts";
import type { Site } from "../target.ts";

/**
 * urlwatch polls once and exits, so the CPU of a run with one job is taken off as its start-up.
 * It is read from what this process has reaped, so no other child may end meanwhile.
 */
export async function measureUrlwatch(lab: Lab, site: Site, count: number) {
  const runner = (jobs: number) => {
    const dir = lab.folder();
    const urls = Array.from({ length: jobs }, (_, page) => `url: ${site.url}/${page}\n`);
    writeFileSync(join(dir, "urls.yaml"), urls.join("---\n"));
    const flags = ["--urls", "urls.yaml", "--config", "config.yaml", "--cache", "cache.db"];
    const args = flags.map((flag) => (flag.startsWith("--") ? flag : join(dir, flag)));
    return async () => {
      const before = { polls: await site.polls(), cpu: reapedCpuMs(process.pid) };
      const output = (await lab.start("urlwatch", args, dir).finish()).join("\n");
      return {
        cpu: reapedCpuMs(process.pid) - before.cpu,
        polls: (await site.polls()) - before.polls,
        seen: new Set(output.match(/(?:CHANGED|ERROR): http\S+/g)).size,
      };
    };
  };
  const [one, all] = [runner(1), runner(count)];
  await one();
  await all();
  const startUp = await one();
  const cpu: number[] = [];
  while (cpu.length < lab.rounds) {
    const run = await all();
    noticed("urlwatch", run.seen, 0);
    cpu.push((run.cpu - startUp.cpu) / (run.polls - startUp.polls));
  }
  const planted = await site.plant();
  return { cpu, noticed: noticed("urlwatch", (await all()).seen, planted) };
}
