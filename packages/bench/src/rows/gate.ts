import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { figure, ratio } from "../figure.ts";
import type { Lab } from "../lab.ts";
import { replay } from "../replay.ts";
import { noticed, type Row } from "../row.ts";

const POLLS_A_ROW = 1_000;

async function replays(lab: Lab, polls: number) {
  const changes = polls / POLLS_A_ROW;
  const row = (_: unknown, n: number) =>
    `${new Date(Date.UTC(2020, 0) + n * POLLS_A_ROW * 120_000).toISOString()},api,${n % 2 ? "down" : "up"}\n`;
  const trace = join(lab.folder(), "trace.csv");
  writeFileSync(trace, `time,site,status\n${Array.from({ length: changes + 1 }, row).join("")}`);
  const runs = [];
  while (runs.length < lab.rounds) runs.push(await replay(lab, trace, "--every", "2m"));
  for (const { wakes } of runs) noticed("replay", wakes, changes);
  return {
    ms: runs.map(({ ms }) => ms),
    peak: runs.map(({ peakKb }) => peakKb),
    speed: runs.map(({ polls, ms }) => (1_000 * polls) / ms),
    noticed: changes * runs.length,
  };
}

export const gate: Row = {
  name: "gate",
  title: "The pure gate, and replay",
  async run(lab) {
    const polls = lab.tiny ? 5_000 : 100_000;
    const pure = await lab.outcomeOf("gate", { polls, rounds: lab.tiny ? 1 : 5 });
    const short = await replays(lab, polls);
    const long = await replays(lab, 10 * polls);
    return {
      figures: [
        ...pure.figures,
        ratio("Replay: time for ten times the polls", long.ms, short.ms, 11),
        ratio("Replay: peak memory for ten times the polls", long.peak, short.peak, 1.2),
        figure("Replay: speed, with start-up", "polls/s", long.speed),
      ],
      noticed: pure.noticed + short.noticed + long.noticed,
    };
  },
};
