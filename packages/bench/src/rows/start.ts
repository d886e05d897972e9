import { copyFileSync, existsSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { figure, ratio } from "../figure.ts";
import { type Lab, ROOT } from "../lab.ts";
import type { Row } from "../row.ts";

/** Names a built checkout of the release to compare with. */
const RELEASE = "WATCH_BENCH_RELEASE";

/** Copies the child to a folder where `@watch/*` resolves to that checkout's build. */
function childOn(lab: Lab, checkout: string): string {
  const modules = resolve(checkout, "packages/bench/node_modules");
  if (!existsSync(join(modules, "@watch/runtime/dist")))
    throw new Error(`${checkout} is not a built checkout. Install and build it, or unset ${RELEASE}.`);
  const folder = lab.folder();
  symlinkSync(modules, join(folder, "node_modules"));
  copyFileSync(join(lab.compiled, "start.mjs"), join(folder, "start.mjs"));
  return join(folder, "start.mjs");
}

/** Starts the watches on an empty store, stops them, and starts them again in a new process. */
async function startTwice(lab: Lab, child: string, count: number) {
  const dir = lab.folder();
  const run = async () => {
    const program = lab.start(process.execPath, [child, JSON.stringify({ count })], dir);
    await program.finish();
    return { cpu: Number(program.said("cpu")[0]), commits: Number(program.said("commits")[0]) };
  };
  return { "First start": await run(), Restart: await run() };
}

export const start: Row = {
  name: "start",
  title: "Starting many watches",
  async run(lab) {
    const count = lab.tiny ? 10 : 1_000;
    const release = process.env[RELEASE];
    const children = [ROOT, ...(release ? [release] : [])].map((checkout) => childOn(lab, checkout));
    const rounds: Awaited<ReturnType<typeof startTwice>>[][] = [];
    while (rounds.length < lab.rounds)
      rounds.push(await Promise.all(children.map((child) => startTwice(lab, child, count))));

    const watches = `${count.toLocaleString("en-US")} watches`;
    const figures = (["First start", "Restart"] as const).flatMap((kind) => {
      const samples = (side: number) => rounds.flatMap((round) => round[side]?.[kind] ?? []);
      const seconds = (side: number) => samples(side).map(({ cpu }) => cpu / 1_000);
      const commits = samples(0).map((sample) => sample.commits / count);
      return [
        ...(release ? [ratio(`${kind}: CPU / the release's`, seconds(0), seconds(1), 0.333)] : []),
        figure(`${kind}: CPU for ${watches}`, "s", seconds(0)),
        ...(release ? [figure(`${kind}: the release's CPU`, "s", seconds(1))] : []),
        figure(`${kind}: commits a watch`, "", commits),
      ];
    });
    const skipped = release ? [] : [`the release, because ${RELEASE} names no checkout of it`];
    return { figures, noticed: 0, skipped };
  },
};
