import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "../../repo-checks/test/eventually.ts";

/** Instances of one template, all watching one file, and the worker processes that run them. */
export async function processFleet(watches, settings) {
  const cwd = mkdtempSync(join(tmpdir(), "watch-fleet-"));
  const children = [];
  const run = (more) => {
    const env = { ...process.env, FLEET: JSON.stringify({ ...settings, ...more }) };
    children.push(fork(new URL("worker-process.mjs", import.meta.url), { cwd, env, execArgv: [] }));
    return children.at(-1);
  };
  const become = (state) => {
    writeFileSync(join(cwd, "next"), state);
    renameSync(join(cwd, "next"), join(cwd, "state"));
  };
  const seen = [];
  const events = (kind) => {
    const lines = readFileSync(join(cwd, "events"), "utf8").split("\n");
    for (const line of lines.slice(seen.length, -1)) seen.push(JSON.parse(line));
    return seen.filter(({ event }) => event === kind);
  };
  /** Waits until `count` watches have such an event, and gives when the last of them first had one. */
  const until = (kind, matches, count = watches) =>
    eventually(
      () => {
        const found = events(kind).filter(matches).reverse();
        const first = new Map(found.map(({ watch, at }) => [watch, at]));
        if (first.size < count) throw new Error(`Only ${first.size} of ${count} were ${kind}. See ${cwd}.`);
        return Math.max(...first.values());
      },
      { interval: 200 },
    );

  writeFileSync(join(cwd, "events"), "");
  become("calm");
  const [code] = await once(run({ add: watches }), "exit");
  if (code !== 0) throw new Error("The instances were not added. Are the packages built?");
  return {
    become,
    events,
    until,
    told: (wanted) => until("told", ({ state }) => state === wanted),
    async worker() {
      const child = run();
      const [first] = await Promise.race([once(child, "message"), once(child, "exit")]);
      if (first !== "ready") throw new Error("A worker did not start. Are the packages built?");
      return child;
    },
    remove() {
      for (const child of children) child.kill("SIGKILL");
      if (!process.env.KEEP) rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
