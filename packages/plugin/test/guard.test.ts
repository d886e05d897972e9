import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { install } from "./installed.ts";

const plugin = install();
const [{ matcher, hooks }] = JSON.parse(readFileSync(join(plugin.root, "hooks/hooks.json"), "utf8")).hooks
  .PreToolUse;

const LEDGER = ".kit/watch/db/ledger.md";
const RUNBOOK = "watches/db.watch.ts";
const KEEP = '{ class: "prohibition", key: "keep-data", text: "Keep the data.", commands: ["rm data"] }';
const NO_PUSH = '{ class: "prohibition", key: "no-push", text: "Do not push.", commands: ["git push"] }';
const ADD =
  "watchctl ledger add db --class prohibition --key keep-data --text 'Keep the data.' --command 'rm data'";

const runbook = (members) => `import { appendFileSync, existsSync } from "node:fs";
import { defineWatch } from "@watch/runtime";
appendFileSync(new URL("../loads", import.meta.url), "x");
export default defineWatch({ name: "db", checks: { db: () => "up" }, ${members} });
`;

function open(from = plugin) {
  const project = from.project();
  /** The hook's decision and its reason, or "allow" if it said nothing. */
  const hook = async (input, options = {}) => {
    const { code, stdout, stderr } = await project.sh(hooks[0].command, { input, ...options });
    expect(code, stderr).toBe(0);
    if (stdout === "") return "allow";
    const answer = JSON.parse(stdout).hookSpecificOutput;
    return `${answer.permissionDecision}: ${answer.permissionDecisionReason}`;
  };
  const tool = (tool_name, tool_input, { cwd = project.dir, env = {} } = {}) =>
    hook(JSON.stringify({ hook_event_name: "PreToolUse", cwd, tool_name, tool_input }), { env });
  return {
    ...project,
    hook,
    tool,
    bash: (command, options) => tool("Bash", { command }, options),
    edit: (file, old_string, new_string) =>
      tool("Edit", { file_path: join(project.dir, file), old_string, new_string }),
    read: (file) => readFileSync(join(project.dir, file), "utf8"),
    ok: async (script) => {
      const ran = await project.sh(script);
      expect(ran.code, ran.stdout + ran.stderr).toBe(0);
      return ran.stdout;
    },
  };
}

async function running(members = `standing: [${KEEP}]`) {
  const project = open();
  project.write(RUNBOOK, runbook(members));
  await project.ok("watchctl run --once");
  return project;
}

async function expectEach(project, commands, expected) {
  for (const command of commands) expect.soft(await project.bash(command), command).toMatch(expected);
}

describe("a prohibition", () => {
  test("the hook hears every tool but those that only read", () => {
    const heard = (tool) => new RegExp(matcher).test(tool);
    const acting = ["Bash", "Monitor", "Write", "Edit", "MultiEdit", "NotebookEdit", "WebFetch", "mcp__a__b"];
    expect([...acting, "Read", "Grep"].filter(heard)).toEqual(acting);
  });

  test("is not blamed, while its condition is false, for an action's own command", async () => {
    const project = open();
    expect((await project.sh("watchctl guard -- ./restart.sh")).stderr).toContain("nothing was checked");
    await project.ok(
      `watchctl arm db --probe 'echo up' --action restart=./restart.sh --condition backup=false --force
      watchctl ledger add db --class prohibition --key backup --text 'Not now.' --forbids restart --while backup`,
    );
    expect(await project.bash("./restart.sh")).toMatch(/^deny: .* is the declared action restart/);
  });

  test("denies by name and journals, with no runbook loaded", async () => {
    const project = await running();
    expect(await project.bash("rm -rf data")).toMatch(/^deny: .*keep-data: Keep the data/);
    expect(await project.bash("ls data")).toBe("allow");
    expect(project.read(".kit/watch/db/journal.jsonl")).toMatch(/"refused".*rm -rf data.*keep-data/);
    expect(project.read("loads")).toBe("x");
  });

  test("is judged from the command line, in a watch that is only a ledger", async () => {
    const project = open();
    await project.ok(`${ADD} --forbids tool:WebFetch`);
    const denied = await project.sh("watchctl guard --json -- rm -rf data");
    expect(denied.code).toBe(1);
    expect(JSON.parse(denied.stdout)).toEqual({
      decision: "deny",
      by: "keep-data",
      reason: expect.any(String),
    });
    expect(await project.ok("watchctl guard -- 'ls data'")).toBe("");
    expect((await project.sh("watchctl guard")).code).toBe(2);
    expect(await project.tool("WebFetch", {})).toMatch(/^deny/);
  });

  test("binds as soon as it is saved in a runbook, which is loaded once", async () => {
    const project = await running();
    project.write(RUNBOOK, runbook(`standing: [${KEEP}, ${NO_PUSH}]`));
    await expectEach(project, ["git push", "git push origin"], /^deny: .*no-push/);
    expect(project.read("loads")).toBe("xx");
  });

  test("in a runbook that was never armed does not get that runbook loaded", async () => {
    const project = open();
    project.write(RUNBOOK, runbook(`standing: [${KEEP}]`));
    expect([await project.bash("ls"), existsSync(join(project.dir, "loads"))]).toEqual(["allow", false]);
  });

  test("binds only while its condition holds, and until the watch is disarmed", async () => {
    const line = KEEP.replace("}", ', while: "busy" }');
    const project = await running(`conditions: { busy: () => existsSync("busy") }, standing: [${line}]`);
    expect(await project.bash("rm data")).toBe("allow");
    project.write("busy", "");
    expect(await project.bash("rm data")).toMatch(/^deny/);
    await project.ok("watchctl disarm db");
    expect(await project.bash("rm data")).toBe("allow");
  });

  test("binds in a linked worktree, and after the agent has left the session's project", async () => {
    const project = open();
    await project.ok(`git init -q; git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty
      git worktree add -q linked; ${ADD}`);
    expect(await project.bash("rm data", { cwd: join(project.dir, "linked") })).toMatch(/^deny/);
    const away = { cwd: plugin.home, env: { CLAUDE_PROJECT_DIR: project.dir } };
    expect(await project.bash(`rm ${project.dir}/data`, away)).toMatch(/^deny/);
  });
});

describe("the agent is not the operator", () => {
  test("a command that would lift a prohibition asks, and one that would not is left alone", async () => {
    const project = open();
    await project.ok(`watchctl arm db --probe 'echo up' --force; ${ADD}`);
    const lifting = [
      "watchctl --json ledger retire db keep-data --by operator",
      "npx -y watchctl ledger import db edited.md --by operator",
      ADD.replace("rm data", "rm other"),
      `${ADD} --unless-approved`,
      "watchctl arm db --probe date",
      "watchctl move db --to postgres:URL",
      "node node_modules/@watch/cli/bin/watchctl.cjs disarm --all",
      `echo > ${LEDGER}`,
      `sed -i /keep/d ${LEDGER}`,
      "cp /tmp/ledger.md .kit/watch/db/",
      "rm .kit/watch/db/bookkeeping.json",
      "mv .kit old",
      "rm watches/*",
      "git clean -xfd",
      "find .kit -name '*.md' -delete",
    ];
    await expectEach(project, lifting, /^ask: .*only the operator/);
    const harmless = [
      `${ADD} --command 'shred data'`,
      ADD.replace("keep-data", "another"),
      "watchctl ledger retire db a-trap",
      "watchctl arm db",
      "watchctl disarm other",
      "echo watchctl disarm db",
      `cat ${LEDGER} > copy.md`,
      `cp ${LEDGER} .`,
      "git add watches; git clean -fd; git clean -xn; git clean -xf build",
      "find . -name '*.pyc' -delete",
    ];
    await expectEach(project, harmless, /^allow$/);
    const mcp = (name, input) => project.tool(`mcp__plugin_watch_watch__${name}`, { name: "db", ...input });
    expect(await mcp("ledger_retire", { key: "keep-data" })).toMatch(/^ask/);
    expect(await mcp("ledger_add", { key: "keep-data", text: "Anything goes." })).toMatch(/^ask/);
    expect(await mcp("arm", { checks: {} })).toMatch(/^ask/);
    expect(await mcp("disarm", {})).toMatch(/^ask/);
    expect(await mcp("ledger_show", {})).toBe("allow");
  });

  test("an edit asks unless it keeps every prohibition", async () => {
    const project = await running();
    expect(await project.edit(LEDGER, "rm data", "rm other")).toMatch(/^ask/);
    expect(await project.tool("Write", { file_path: LEDGER, content: "" })).toMatch(/^ask/);
    expect(await project.edit(RUNBOOK, KEEP, "")).toMatch(/^ask/);
    expect(await project.edit(RUNBOOK, KEEP, `/* ${KEEP} */`)).toMatch(/^ask/);
    const content = `${project.read(LEDGER)}\n- Never restart on a Friday.\n`;
    expect(await project.tool("Write", { file_path: LEDGER, content })).toBe("allow");
    expect(await project.edit(RUNBOOK, KEEP, `\n${KEEP},\n${NO_PUSH},\n`)).toBe("allow");
    expect(await project.edit("src/app.ts", "a", "b")).toBe("allow");
  });

  test("answering an approval asks, and answering another ask does not", async () => {
    const project = await running('actions: { rollback: { command: "./rollback.sh", approval: true } }');
    const { ping } = JSON.parse((await project.sh("watchctl intervene db --action rollback --json")).stdout);
    const sent = await project.sh(
      "watchctl ping send db --key k --ask 'Go on?' --subject a --value b --source c --json",
    );
    expect(await project.bash(`watchctl ping answer db ${ping} --option yes`)).toMatch(/^ask: .*approval/);
    expect(await project.bash("watchctl status --serve --allow-answers")).toMatch(/^ask: .*approval/);
    expect(await project.bash("watchctl status --serve")).toBe("allow");
    expect(await project.bash(`watchctl ping answer db ${JSON.parse(sent.stdout).id} --text ok`)).toBe(
      "allow",
    );
  });

  test("a watch with no prohibition and no approval may be changed freely", async () => {
    const project = await running('actions: { restart: { command: "./restart.sh", limit: 2, per: "1h" } }');
    await expectEach(project, ["watchctl disarm db", "rm -rf .kit watches"], /^allow$/);
    expect(await project.edit(RUNBOOK, '"up"', '"down"')).toBe("allow");
  });
});

describe("a guard that cannot judge", () => {
  test("asks while the ledger is damaged or missing, and lets it be read and repaired", async () => {
    const project = await running();
    const content = project.read(LEDGER);
    expect(await project.bash("make deploy")).toBe("allow");
    project.write(LEDGER, `${content}\n\0\0\0`);
    expect(await project.bash("make deploy")).toMatch(/^ask: The prohibitions of db cannot be known/);
    await expectEach(project, [`cat ${LEDGER} | head`, "watchctl ledger lint db"], /^allow$/);
    expect(await project.tool("Write", { file_path: LEDGER, content })).toBe("allow");
    rmSync(join(project.dir, LEDGER));
    expect(await project.bash("make deploy")).toMatch(/^ask: .*missing/);
  });

  test("asks while the runbook will not load, and still denies what it knows", async () => {
    const project = await running();
    project.write(RUNBOOK, `${runbook(`standing: [${KEEP}]`)}throw new Error("Typo.");`);
    expect(await project.bash("make deploy")).toMatch(/^ask: .*Typo/);
    expect(await project.bash("rm data")).toMatch(/^deny/);
    expect(await project.edit(RUNBOOK, 'throw new Error("Typo.");', "")).toBe("allow");
  });

  test.each([
    ["never returns", "for (;;);", /^ask: .*no answer/],
    ["ends the process", "process.exit(0);", /^ask: .*ended the process/],
  ])("asks when a condition %s", async (_, body, expected) => {
    const line = KEEP.replace("}", ', while: "busy" }');
    const project = await running(
      `conditions: { busy: () => { if (existsSync("busy")) ${body} return false; } }, standing: [${line}]`,
    );
    project.write("busy", "");
    expect(await project.bash("rm data")).toMatch(expected);
  });

  const broken = install();
  test.each([
    ["its input is not JSON", (project) => project.hook("{")],
    ["its input has no command", (project) => project.tool("Bash", {})],
    ["there is no node", (project) => project.bash("make", { env: { PATH: noNode(project) } })],
    ["node crashes", (project) => project.bash("make", { env: { NODE_OPTIONS: "--no-such-option" } })],
    [
      "its build is damaged",
      (project) => {
        writeFileSync(join(broken.root, "dist/guard/watchctl.cjs"), "(");
        return project.bash("make", { env: { CLAUDE_PLUGIN_ROOT: broken.root } });
      },
    ],
  ])("asks when %s, unless the project has no watches", async (_, call) => {
    const project = open();
    expect(await call(project)).toBe("allow");
    expect(existsSync(join(project.dir, ".kit"))).toBe(false);
    await project.ok(ADD);
    expect(await call(project)).toMatch(/^ask: The (watch )?guard/);
  });

  test("asks about more words than it judges, and reads a long here-document", async () => {
    const project = await running();
    expect(await project.bash(`rm ${"a/b ".repeat(6000)}`)).toMatch(/^ask: .*over 5000 words/);
    expect(await project.bash(`cat > notes <<END\n${"some text\n".repeat(100_000)}END`)).toBe("allow");
  });

  test("asks when the database cannot be opened", async () => {
    expect(await open().bash("make", { env: { WATCH_STORE: "postgres:UNSET" } })).toMatch(
      /^ask: .*@watch\/fleet/,
    );
  });
});

/** A PATH that has bash, and nothing else. */
function noNode(project) {
  project.write("bin/bash", '#!/bin/sh\nexec /bin/bash "$@"\n', 0o755);
  return join(project.dir, "bin");
}
