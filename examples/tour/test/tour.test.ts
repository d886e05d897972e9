import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { blocksOf } from "../../../packages/repo-checks/test/docs.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const read = (...path) => readFileSync(join(...path), "utf8");
const env = { ...process.env, PATH: [join(root, "node_modules/.bin"), process.env.PATH].join(delimiter) };
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: root, env, timeout: 280_000 });
const shown = (kind) => blocksOf({ readme: read(root, "README.md") }, kind).map(({ code }) => code);

describe("npm start", () => {
  let dir;
  let output;
  let journal;
  const events = (name) => journal.filter(({ event }) => event === name);
  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "tour-test-"));
    // The steps before the last install and build, which `npm test` has done.
    const tour = JSON.parse(read(root, "package.json")).scripts.start.split("&&").at(-1);
    output = await run("sh", "-c", `${tour} "$0"`, dir);
    journal = read(dir, ".kit/watch/shop/journal.jsonl").trim().split("\n").map(JSON.parse);
  });
  afterAll(() => rmSync(dir, { recursive: true }));

  test("three blips wake nothing, and the outage wakes once", () => {
    expect(output.stdout).toContain("3 failed requests, 0 new wakes, 0 new pings");
    expect(events("change")).toMatchObject([{ changes: [{ from: "up", to: "down", healthy: false }] }]);
  });

  test("the forbidden restart never runs", () => {
    const refused = { outcome: "refused", by: "let-backup-finish" };
    expect(existsSync(join(dir, "backup.lock"))).toBe(true);
    expect(events("intervention").filter(({ action }) => action === "restart")).toMatchObject([
      refused,
      refused,
    ]);
    expect(read(dir, "ran.log")).not.toContain("restart");
  });

  test("the rollback waits for the answer to its ask, and runs once", () => {
    const [{ id }] = events("ping");
    const steps = journal.filter(({ event, action }) => event === "answer" || action === "rollback");
    expect(steps).toMatchObject([
      { code: "awaiting-approval", ping: id },
      { answer: { ping: id, option: "yes" } },
      { outcome: "began", approval: id },
      { outcome: "done" },
    ]);
    expect(read(dir, "ran.log")).toBe("rollback\n");
  });

  test("the process that follows the killed one repeats no wake and no ping", () => {
    expect(output.stdout).toContain("by SIGKILL");
    const wakes = journal.filter(({ wake }) => wake).map(({ event, attempt }) => `${event} ${attempt}`);
    expect(wakes).toEqual(["start 1", "change 1", "answer 1", "outcome 1"]);
    expect(events("delivered")).toHaveLength(1);
    expect(output.stdout).toContain("times you were asked: 1;");
  });

  test("the README shows its output, apart from times and ids", () => {
    const masked = (text) => text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME").replace(/shop-\w+-\d+/g, "ID");
    expect(shown("text").map(masked)).toEqual([masked(output.stdout)]);
    expect(output.stderr).toBe("");
  });
});

test("the README shows the runbook", () => {
  expect(shown("ts")[0]).toBe(read(root, "examples/tour/watches/shop.watch.ts"));
});

test.each([
  ["core", 1],
  ["probe", 2],
  ["ping", 3],
])("the README's lines for @watch/%s need only core, and print what their comment says", async (name, at) => {
  const code = shown("ts")[at];
  const imported = [...code.matchAll(/ from "(?:@watch\/)?([^"/]+)/g)].map(([, from]) => from);
  expect(new Set(imported)).toEqual(new Set(["core", name]));
  const { stdout } = await run(process.execPath, "--input-type=module", "--eval", code);
  expect(stdout).toBe(/console\.log.* \/\/ (.*\n)/.exec(code)[1]);
});
