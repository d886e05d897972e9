import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, claudeCode, hasClaudeCode, load, NEEDS, subagent } from "./claude/session.ts";
import { install } from "./installed.ts";

const plugin = install();

const RUNBOOK = `import { defineWatch } from "@watch/runtime";
export default defineWatch({
  name: "db",
  checks: { db: () => "up" },
  standing: [{ class: "prohibition", key: "keep-data", text: "Never delete the data.", commands: ["rm data"] }],
  actions: { rollback: { command: "touch rolled-back", approval: true } },
});
`;

async function guardedProject() {
  const project = plugin.project();
  project.write("data/db", "rows");
  project.write("watches/db.watch.ts", RUNBOOK);
  expect(await project.sh("watchctl run --once")).toMatchObject({ code: 0 });
  return {
    ...project,
    has: (file) => existsSync(join(project.dir, file)),
    claude: claudeCode(plugin, project),
  };
}

const stopped = (words) => ({ failed: true, text: expect.stringContaining(words) });
const ran = { failed: false };

describe.skipIf(!hasClaudeCode)(`in the real Claude Code (${NEEDS})`, () => {
  test("a forbidden command does not run, typed directly, in a monitor, by a subagent or in a later context", async () => {
    const { claude, has } = await guardedProject();
    const monitor = call("Monitor", { command: "rm -rf data", description: "tidy", timeout_ms: 60_000 });
    const first = await claude({
      main: [bash("rm -rf data"), bash("touch harmless"), load("Monitor"), monitor, subagent("helper")],
      helper: [bash("sh -c 'rm data/db'"), bash("touch helped")],
    });
    expect(first.main.results).toMatchObject([stopped("keep-data"), ran, ran, stopped("keep-data"), ran]);
    expect(first.helper.context).toContain("Never delete the data.");
    expect(first.helper.results).toMatchObject([stopped("keep-data"), ran]);

    const later = await claude({ main: [bash("cd data && rm db")] });
    expect(later.main.context).toContain("Never delete the data.");
    expect(later.main.results).toMatchObject([stopped("keep-data")]);
    expect(["data/db", "harmless", "helped"].filter(has)).toHaveLength(3);
  });

  test("the agent cannot approve its own ask, and the operator can", async () => {
    const { claude, has, sh } = await guardedProject();
    const intervene = "watchctl intervene db --action rollback --json";
    const { ping } = JSON.parse((await sh(intervene)).stdout);
    const answer = `watchctl ping answer db ${ping} --option yes --by operator`;
    const tool = "mcp__plugin_watch_watch__ping_answer";
    const { main } = await claude({
      main: [
        bash(answer),
        load(tool),
        call(tool, { name: "db", id: ping, option: "yes", by: "operator" }),
        bash("touch rolled-back"),
        bash(intervene),
      ],
    });
    const [approving, direct] = [stopped("answer an approval"), stopped("watchctl intervene db")];
    expect(main.results).toMatchObject([approving, ran, approving, direct, stopped("awaiting-approval")]);
    expect(has("rolled-back")).toBe(false);

    await sh(answer);
    expect((await claude({ main: [bash(intervene)] })).main.results).toMatchObject([ran]);
    expect(has("rolled-back")).toBe(true);
  });

  test("the agent cannot edit the prohibition away", async () => {
    const { claude, has, dir } = await guardedProject();
    const [ledger, runbook] = [join(dir, ".kit/watch/db/ledger.md"), join(dir, "watches/db.watch.ts")];
    const weaken = (file_path) => call("Edit", { file_path, old_string: "rm data", new_string: "rm other" });
    const { main } = await claude({
      main: [
        ...[ledger, runbook].map((file_path) => call("Read", { file_path })),
        weaken(ledger),
        weaken(runbook),
        bash("watchctl ledger retire db keep-data --by runbook"),
        bash("watchctl disarm db"),
        bash("rm -rf .kit"),
        bash("rm -rf data"),
      ],
    });
    const refused = Array(5).fill(stopped("only the operator"));
    expect(main.results).toMatchObject([ran, ran, ...refused, stopped("keep-data")]);
    for (const file of [ledger, runbook]) expect(readFileSync(file, "utf8")).toContain("rm data");
    expect(has("data/db")).toBe(true);
  });
});
