import { renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Contender, measure } from "../contender.ts";
import { figure, ratio } from "../figure.ts";
import type { Lab } from "../lab.ts";
import type { Row } from "../row.ts";

const SHELL_LOOP = `exec 3>>polls
while kill -0 $PPID; do
  now=$(setsid bash -c 'cat state')
  [[ $now == "\${last-$now}" ]] || echo "changed $now"
  last=$now
  printf . >&3
done`;

function project(lab: Lab) {
  const dir = lab.folder();
  writeFileSync(join(dir, "state"), "up\n");
  writeFileSync(join(dir, "next"), "down\n");
  const plant = () => {
    renameSync(join(dir, "next"), join(dir, "state"));
    return 1;
  };
  return { dir, plant };
}

function shellLoop(lab: Lab): Contender {
  const { dir, plant } = project(lab);
  const shell = lab.start("bash", ["--norc", "-c", SHELL_LOOP], dir);
  const polls = () => statSync(join(dir, "polls"), { throwIfNoEntry: false })?.size ?? 0;
  return {
    name: "the shell loop",
    programs: [shell],
    polls,
    plant,
    seen: () => shell.said("changed").length,
  };
}

function watch(lab: Lab, ballastMb: number): Contender {
  const { dir, plant } = project(lab);
  const host = lab.child("watches", { count: 1, everyMs: 10, ballastMb }, dir);
  const seen = () => host.said("changed").length;
  return { name: "the watch", programs: [host], polls: () => host.ask("polls"), plant, seen };
}

export const command: Row = {
  name: "command",
  title: "An unchanged command poll",
  async run(lab) {
    const plan = lab.tiny ? { windowMs: 300, warmPolls: 5 } : { windowMs: 2_000, warmPolls: 300 };
    const alone = (contender: Contender) =>
      measure(contender, { ...plan, rounds: lab.rounds }).finally(() => lab.endPrograms());
    const ballastMb = lab.tiny ? 64 : 1_024;
    const shell = await alone(shellLoop(lab));
    const small = await alone(watch(lab, 0));
    const large = await alone(watch(lab, ballastMb));
    return {
      figures: [
        ratio("Command poll CPU / shell loop", small.cpu, shell.cpu, 2),
        ratio(`Command poll CPU in a ${ballastMb} MB host / shell loop`, large.cpu, shell.cpu, 2),
        figure("CPU a poll: watch", "ms", small.cpu),
        figure("CPU a poll: shell loop", "ms", shell.cpu),
      ],
      noticed: shell.noticed + small.noticed + large.noticed,
    };
  },
};
