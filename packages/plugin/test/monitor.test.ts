import { expect, test } from "vitest";
import { eventually, install } from "./installed.ts";

const plugin = install();

/** Wakes twice, is stopped by `signal`, misses a change, and starts again. Gives the wakes of each run. */
async function restarted(signal) {
  const project = plugin.project();
  project.write("state", "A");
  await project.sh("watchctl arm deploy --file state --every 0.05 --force; watchctl run --once");
  const start = () => project.start("exec watchctl run deploy --json");
  const wakesOf = ({ stdout }) =>
    stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .map(({ id, changes }) => ({ id, to: changes?.[0]?.to }));
  const told = (monitor, to) => eventually(() => expect(wakesOf(monitor).at(-1)?.to).toBe(to));

  const first = start();
  for (const state of ["B", "C"]) {
    project.write("state", state);
    await told(first, state);
  }
  await first.end(signal);
  project.write("state", "D");
  const second = start();
  await told(second, "D");
  await second.end("SIGTERM");
  return { before: wakesOf(first), after: wakesOf(second) };
}

test("a monitor stopped with SIGTERM repeats nothing, and tells what it missed", async () => {
  const { before, after } = await restarted("SIGTERM");
  expect([...before, ...after].map(({ to }) => to)).toEqual(["B", "C", "D"]);
});

test("a monitor killed with SIGKILL repeats at most its last wake, under the same id", async () => {
  const { before, after } = await restarted("SIGKILL");
  expect(before.map(({ to }) => to)).toEqual(["B", "C"]);
  expect([[], [before[1].id]]).toContainEqual(after.slice(0, -1).map(({ id }) => id));
});
