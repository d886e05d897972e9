import { setTimeout as sleep } from "node:timers/promises";
import { measure, warmUp } from "../contender.ts";
import { figure, ratio } from "../figure.ts";
import { cpuMs } from "../process-tree.ts";
import type { Program } from "../program.ts";
import type { Row } from "../row.ts";
import { poller, startTarget } from "../target.ts";

const HOUR = 3_600_000;

async function percentOfCore({ pid }: Program, rounds: number, windowMs: number): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < rounds) {
    const before = cpuMs([pid]);
    await sleep(windowMs);
    samples.push((100 * (cpuMs([pid]) - before)) / windowMs);
  }
  return samples;
}

export const scale: Row = {
  name: "scale",
  title: "Many watches in one process",
  async run(lab) {
    const { count, everyMs, windowMs } = lab.tiny
      ? { count: 100, everyMs: 500, windowMs: 500 }
      : { count: 10_000, everyMs: 10_000, windowMs: 20_000 };
    const site = await startTarget(lab);
    const idle = lab.child("watches", { url: site("idle").url, count, everyMs: HOUR, startAfter: HOUR });
    const many = poller(lab, "watches", site("many"), { count, everyMs });
    for (const program of [idle, ...many.programs])
      await program.until("its watches had started", () => program.said("started").length > 0);
    // A tenth of the watches at ten times the pace, so that both make as many polls a second.
    const few = poller(lab, "watches", site("few"), { count: count / 10, everyMs: everyMs / 10 });
    await Promise.all([warmUp(many, 2 * count), warmUp(few, count)]);

    const plan = { rounds: lab.rounds, windowMs, warmPolls: 0 };
    const [large, small, resting] = await Promise.all([
      measure(many, plan),
      measure(few, plan),
      percentOfCore(idle, lab.rounds, windowMs),
    ]);
    if ((await site("idle").polls()) > 0) throw new Error("A watch polled before it was due.");
    const [all, tenth] = [count, count / 10].map((each) => each.toLocaleString("en-US"));
    return {
      figures: [
        ratio(`Poll CPU among ${all} watches / among ${tenth}`, large.cpu, small.cpu, 1.2),
        figure(`Share of a core with ${all} watches, none due`, "%", resting, 1),
        figure(`CPU a poll: ${all} watches`, "ms", large.cpu),
        figure(`Resident: ${all} watches`, "MB", large.memory, 400),
      ],
      noticed: large.noticed + small.noticed,
    };
  },
};
