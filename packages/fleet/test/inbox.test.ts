import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { orThrow } from "@watch/core";
import { armWatch, defineWatch, inbox } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore } from "../src/postgres.ts";
import { hasPostgres, startPostgres } from "./servers.ts";

const PROCESS = fileURLToPath(new URL("inbox-process.mjs", import.meta.url));
const ALL = [...Array(1000).keys()];

async function pushFromThreeProcesses(url) {
  const cwd = mkdtempSync(join(tmpdir(), "watch-inbox-"));
  const children = [];
  let over = false;
  onTestFinished(async () => {
    over = true;
    for (const { child, ended } of children) await (child.kill("SIGKILL") && ended);
    rmSync(cwd, { recursive: true, force: true });
  });
  const run = (settings) => {
    const stdio = ["ignore", "ignore", "inherit"];
    const child = spawn(process.execPath, [PROCESS, JSON.stringify({ url, ...settings })], { cwd, stdio });
    const ended = once(child, "exit").then(([code, signal]) => signal ?? code);
    children.push({ child, ended });
    return ended;
  };
  const store = url ? postgresStore({ url }) : fileStore(cwd);
  orThrow(await armWatch(defineWatch({ name: "bot", checks: { hooks: inbox() } }), { store }));
  await store.close?.();

  const firstOwner = run({ dieAt: 300 });
  void firstOwner.then(() => over || run({}));
  await Promise.all(
    [0, 1, 2].map(async (share) => {
      // Every tenth event is pushed by all three, and each starts again from before where it was killed.
      const events = ALL.filter((n) => n % 3 === share || n % 10 === 0);
      const dieAt = 501 + share;
      expect(await run({ events, dieAt, torn: share === 0 })).toBe("SIGKILL");
      expect(await run({ events: events.filter((n) => n > 450) })).toBe(0);
    }),
  );
  expect(await firstOwner).toBe("SIGKILL");
  // A wake that is tried again keeps its id, so its last attempt is the one that counts.
  const wakes = () => readFileSync(join(cwd, "wakes"), "utf8").trim().split("\n");
  const got = () => [...new Map(wakes().map((line) => JSON.parse(line))).values()].flat();
  await eventually(() => expect(new Set(got()).size).toBe(ALL.length));
  return got().sort((a, b) => a - b);
}

test("1,000 events from three processes, with repeats and kills, each arrive once on files", async () => {
  expect(await pushFromThreeProcesses()).toEqual(ALL);
}, 180_000);

test.skipIf(!hasPostgres)(
  "1,000 events from three processes, with repeats and kills, each arrive once in a fleet (skipped without Postgres)",
  async () => {
    const postgres = await startPostgres(["fsync=off"]);
    onTestFinished(postgres.remove);
    expect(await pushFromThreeProcesses(postgres.url)).toEqual(ALL);
  },
  180_000,
);
