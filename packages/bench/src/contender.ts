import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs, residentMb } from "./process-tree.ts";
import type { Program } from "./program.ts";
import { noticed } from "./row.ts";

/** Something that polls until it is ended. */
export interface Contender {
  name: string;
  programs: [Program, ...Program[]];
  polls(): number | Promise<number>;
  /** Changes some of what it polls, and says how many. */
  plant(): number | Promise<number>;
  /** How many changes it has reported. */
  seen(): number | Promise<number>;
}

export interface Plan {
  rounds: number;
  windowMs: number;
  /** A window lasts until it holds this many polls, so that one who polls in bursts gets a whole burst. */
  windowPolls?: number;
  /** The polls to let pass first, which leaves out start-up and baselines. */
  warmPolls: number;
}

const pidsOf = ({ programs }: Contender) => programs.map(({ pid }) => pid);

export async function warmUp(contender: Contender, polls: number): Promise<void> {
  const [program] = contender.programs;
  await program.until(`${contender.name} had polled`, async () => (await contender.polls()) >= polls, 100);
}

/** Plants changes, and waits until the contender has reported just those. */
export async function prove(contender: Contender): Promise<number> {
  const { name, programs } = contender;
  noticed(name, await contender.seen(), 0);
  const planted = await contender.plant();
  await programs[0].until(
    `${name} noticed its changes`,
    async () => (await contender.seen()) >= planted,
    100,
  );
  return noticed(name, await contender.seen(), planted);
}

/** CPU per unchanged poll and resident memory, once for each window. */
export async function measure(contender: Contender, { rounds, windowMs, windowPolls = 1, warmPolls }: Plan) {
  const pids = pidsOf(contender);
  const mark = async () => ({ polls: await contender.polls(), cpu: cpuMs(pids) });
  const cpu: number[] = [];
  const memory: number[] = [];
  await warmUp(contender, warmPolls);
  let before = await mark();
  while (cpu.length < rounds) {
    await sleep(windowMs);
    await warmUp(contender, before.polls + windowPolls);
    const after = await mark();
    cpu.push((after.cpu - before.cpu) / (after.polls - before.polls));
    memory.push(residentMb(pids));
    before = after;
  }
  return { cpu, memory, noticed: await prove(contender) };
}
