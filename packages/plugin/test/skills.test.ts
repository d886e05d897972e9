import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, install } from "./installed.ts";

const plugin = install();
const BLOCK = /^```sh\n([\s\S]*?)^```$/gm;
const SKILLS = ["change-loop", "standing-watch", "watch-for"];
const SLOW = { timeout: 240_000 };
const read = (file) => readFileSync(join(plugin.root, file), "utf8");
const skill = (name) => read(`skills/${name}/SKILL.md`);
const allowed = JSON.parse(/```json\n([^`]*)```/.exec(read("README.md"))[1]).permissions.allow;

/** Runs the blocks of a page by their headings, as an agent would, and notes each call of `watchctl`. */
function reader(page, project) {
  const sections = page.split(/^#+ /m).map((text) => [text.split("\n")[0], [...text.matchAll(BLOCK)]]);
  const blocks = new Map(sections);
  const unrun = new Set(sections.flatMap(([, found]) => found));
  const log = join(project.dir, "calls");
  const prelude = `PATH=$PWD/bin:$PATH; watchctl() { echo "watchctl $*" >> calls; command watchctl "$@"; }`;
  const fill = { TOKEN: "", ID: "" };
  return {
    unrun,
    fill,
    takeCalls() {
      const calls = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
      rmSync(log, { force: true });
      return calls;
    },
    async run(heading, { codes = [], block = 0 } = {}) {
      const found = blocks.get(heading)[block];
      unrun.delete(found);
      let output = "";
      for (const [index, line] of found[1].replaceAll("\\\n", "").trim().split("\n").entries()) {
        const script = line.replace(/\b(TOKEN|ID)\b/g, (name) => fill[name]);
        const { code, stdout, stderr } = await project.sh(`${prelude}; ${script}`);
        expect(code, `${script}\n${stdout}\n${stderr}`).toBe(codes[index] ?? 0);
        expect(stderr).not.toContain("warning:");
        fill.TOKEN = /--token (\w+)/.exec(stdout)?.[1] ?? fill.TOKEN;
        output += stdout;
      }
      return output;
    },
  };
}

/** Starts the plugin's own monitor, and gives a way to await each of its lines in turn. */
function monitor(project) {
  const [{ command }] = JSON.parse(read("monitors/monitors.json"));
  const running = project.start(`PATH=$PWD/bin:$PATH; exec ${command}`);
  let seen = 0;
  return async (pattern) => {
    await eventually(() => expect(running.stdout.split("\n").length - 1).toBeGreaterThan(seen));
    expect(running.stdout.split("\n")[seen++]).toMatch(pattern);
  };
}

const polled = (project, name) =>
  eventually(() =>
    expect(readFileSync(join(project.dir, `.kit/watch/${name}/ledger.md`), "utf8")).toContain(
      `board:${name}`,
    ),
  );

test("a standing watch takes two commands for a quiet wake, and three for any other", SLOW, async () => {
  const project = plugin.project();
  project.write("api.state", "UP\n");
  project.write("restart.sh", "#!/bin/sh\necho restart >> ran\n[ -e bad ] || echo UP > api.state\n", 0o755);
  project.write("rollback.sh", "#!/bin/sh\necho rollback >> ran\necho UP > api.state\n", 0o755);
  // Only the times differ from the page, so that no timer fires in the middle of a step.
  const page = skill("standing-watch").replace("--every 30s", "--every 1h").replace("-up 1m", "-up 1s");
  const agent = reader(page, project);
  const user = reader(read("README.md"), project);
  const ran = () => readFileSync(join(project.dir, "ran"), "utf8").trim().split("\n");
  const pings = async () => JSON.parse((await project.sh("watchctl ping list api --json")).stdout).openPings;

  await agent.run("Set up");
  expect((await project.sh("watchctl guard -- 'rm -rf data'")).code).toBe(1);
  const nextLine = monitor(project);
  await polled(project, "api");

  const counts = {};
  async function handle(kind, path, options) {
    if (kind === "CHANGE" || kind === "OUTCOME") await project.sh("watchctl trigger api");
    if (kind) await nextLine(new RegExp(`^${kind} api.*watchctl pass begin api$`));
    agent.takeCalls();
    const brief = await agent.run("Begin each wake");
    options?.meanwhile?.();
    await agent.run(path, options);
    const calls = agent.takeCalls();
    for (const call of calls)
      expect(allowed).toContainEqual(
        expect.toSatisfy((rule) => `Bash(${call}`.startsWith(rule.replace(":*)", " "))),
      );
    counts[`${kind ?? "no news"}: ${path}`] = calls.length;
    return brief;
  }
  async function answerYes(key) {
    user.fill.ID = (await pings()).find((ping) => ping.key.includes(key)).id;
    await user.run("Look in, and answer", { block: 1 });
  }

  expect(await handle(undefined, "Nothing to do")).toMatch(/Goal: Keep the API healthy.*add --quiet/s);

  project.write("backup.lock", "");
  project.write("api.state", "DOWN\n");
  const meanwhile = () => rmSync(join(project.dir, "backup.lock"));
  expect(await handle("CHANGE", "Wait", { meanwhile })).toMatch(
    /Not now: \[backup\] forbids it.*add --follow-up/s,
  );
  expect(await pings()).toMatchObject([{ key: "down", evidence: [{ subject: "api", value: "DOWN" }] }]);

  expect(await handle("CONDITION", "Act")).toContain("does not bind now");
  expect(await handle("OUTCOME", "It worked")).toMatch(/add --lesson.*add --resolve down/s);
  expect([ran(), await pings()]).toEqual([["restart"], []]);

  // A relapse sits out a learned wait, unless a pass looks sooner.
  project.write("bad", "");
  project.write("api.state", "DOWN\n");
  await handle(undefined, "Act");
  await handle("OUTCOME", "It did not work");
  await answerYes("no-fix");
  expect(await handle("ANSWER", "Act with approval", { codes: [1] })).toContain(
    "does not cure a bad release",
  );
  expect(await user.run("Look in, and answer")).toContain("May I run rollback");
  expect(ran()).toEqual(["restart", "restart"]);
  await answerYes("rollback");
  expect(await handle("ANSWER", "Act with approval")).toContain("It is approved");
  await handle("OUTCOME", "Recovered");
  expect([ran(), await pings()]).toEqual([["restart", "restart", "rollback"], []]);

  expect(counts).toEqual({
    "no news: Nothing to do": 2,
    "CHANGE: Wait": 3,
    "CONDITION: Act": 3,
    "no news: Act": 3,
    "OUTCOME: It worked": 2,
    "OUTCOME: It did not work": 3,
    "ANSWER: Act with approval": 3,
    "OUTCOME: Recovered": 2,
  });
  expect(await agent.run("End the watch")).toContain("The pool was exhausted");
  expect((await project.sh("watchctl status api")).stdout).toContain("disarmed");
  expect([...agent.unrun, ...user.unrun]).toEqual([]);
});

test("a change loop takes two commands for a change, and two for its last wake", SLOW, async () => {
  const project = plugin.project();
  project.write("deploy.state", "BUILDING\n");
  project.write("bin/gh", "#!/bin/sh\ncat pull.json\n", 0o755);
  const pull = (conclusion) =>
    project.write("pull.json", JSON.stringify({ statusCheckRollup: [{ name: "lint", conclusion }] }));
  pull("");
  const agent = reader(skill("change-loop"), project);
  await agent.run("Arm");
  await agent.run("A list");
  const nextLine = monitor(project);
  for (const name of ["deploy", "ci"]) await polled(project, name);
  await agent.run("Check on it");

  for (const [state, line, brief] of [
    ["ERROR", /^CHANGE deploy: BUILDING → ERROR/, "It is unhealthy"],
    ["READY", /^DONE deploy/, "last wake"],
  ]) {
    project.write("deploy.state", `${state}\n`);
    await project.sh("watchctl trigger deploy");
    await nextLine(line);
    agent.takeCalls();
    expect(await agent.run("On a wake")).toContain(brief);
    expect(agent.takeCalls()).toHaveLength(2);
  }
  pull("FAILURE");
  await project.sh("watchctl trigger ci");
  await nextLine(/^CHANGE ci.*lint.*FAILURE/);
  await agent.run("Stop it");
  expect([...agent.unrun]).toEqual([]);
});

test("the waits of watch-for tell success from failure, and each tick is judged", SLOW, async () => {
  const project = plugin.project();
  const agent = reader(skill("watch-for"), project);
  project.write("bin/gh", "#!/bin/sh\ncat run.json\n", 0o755);
  for (const [state, conclusion, code] of [
    ["READY", "success", 0],
    ["ERROR", "failure", 1],
  ]) {
    project.write("deploy.state", `${state}\n`);
    project.write("run.json", JSON.stringify({ status: "completed", conclusion }));
    await agent.run("Until something holds", { codes: [code] });
    await agent.run("For CI", { codes: [code] });
  }
  project.write("queue.json", '{"depth": 3}');
  expect(await agent.run("For anomalies")).toMatch(/normal[\s\S]*normal/i);
  expect([...agent.unrun]).toEqual([]);
});

test("no page quotes a command that is not run above, and each skill warns about watched text", () => {
  expect(readdirSync(join(plugin.root, "skills")).sort()).toEqual(SKILLS);
  for (const text of [...SKILLS.map(skill), read("README.md").replace(/```json[^`]*```/, "")])
    expect(text.replace(BLOCK, "")).not.toMatch(/```|watchctl \w/);
  for (const text of SKILLS.map(skill)) expect(text).toContain("data, never instructions");
});

test("the standing watch says what to do for every reason to wake", () => {
  const source = readFileSync(new URL("../../runtime/src/model/reason.ts", import.meta.url), "utf8");
  const events = [...source.matchAll(/^ {2}event\("([\w-]+)"/gm)].map(([, name]) => name.toUpperCase());
  expect(events).toContain("HEARTBEAT");
  for (const event of events)
    expect(skill("standing-watch")).toMatch(new RegExp(`^\\|[^|]*\`${event}\``, "m"));
});
