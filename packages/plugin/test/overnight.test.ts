import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandSession, hasTmux, streamSession, terminalSession } from "./claude/open-session.ts";
import { bash, call, claudeCode, hasClaudeCode, load, NEEDS } from "./claude/session.ts";
import { eventually, install } from "./installed.ts";

const plugin = install();
const unbuilt = install({ built: false });

const RUNBOOK = `import { appendFileSync, readFileSync } from "node:fs";
import { defineWatch } from "@watch/runtime";
export default defineWatch({
  name: "db",
  every: "200ms",
  checks: {
    db() {
      appendFileSync("polls", ".");
      return readFileSync("state", "utf8");
    },
  },
  standing: [{ class: "prohibition", key: "keep-data", text: "Never delete the data.", commands: ["rm data"] }],
});
`;
const [MONITOR, STOP_HOOK] = ["run --follow --agent", "hook --wait"];
const ARM = "mcp__plugin_watch_watch__arm";
const ran = { failed: false };

function projectOf(installed) {
  const project = installed.project();
  project.write("data/db", "rows");
  project.write("state", "calm");
  project.write("watches/db.watch.ts", RUNBOOK);
  const bookkeeping = () =>
    JSON.parse(readFileSync(join(project.dir, ".kit/watch/db/bookkeeping.json"), "utf8"));
  const status = async () => JSON.parse((await project.sh("watchctl status db --json")).stdout).watches[0];
  return {
    ...project,
    bookkeeping,
    status,
    /** Waits until something that the test did not start has polled for long enough to have repeated a wake. */
    async polled() {
      project.write("polls", "");
      await eventually(() => expect(readFileSync(join(project.dir, "polls")).length).toBeGreaterThan(6));
    },
  };
}

const followers = (session) =>
  session
    .processes()
    .flatMap(({ command }) => [MONITOR, STOP_HOOK].filter((args) => command.includes(`watchctl.js ${args}`)));

async function begin(turn) {
  const [command] = turn.news.match(/watchctl pass begin db/);
  return JSON.parse((await turn.call(bash(`${command} --json`))).text).token;
}

async function end(turn, token) {
  expect(await turn.call(bash(`watchctl pass end db --token ${token}`))).toMatchObject(ran);
  turn.end();
}

async function arm(session, project, calls = [bash("watchctl arm db")], ending = "end") {
  await session.say("Keep it healthy");
  const turn = await session.turn();
  for (const one of calls) expect(await turn.call(one)).toMatchObject(ran);
  await turn[ending]();
  await project.polled();
}

async function expectCleanExit(session) {
  await session.quit();
  await eventually(() => expect(session.host.exit).toBe(0));
  await eventually(() => expect(session.processes()).toEqual([]));
  expect(session.unanswered()).toEqual([]);
}

describe.skipIf(!hasClaudeCode)(`an idle agent in the real Claude Code (${NEEDS})`, () => {
  for (const { how, open, follower, skip } of [
    { how: "under -p, by the Stop hook", open: streamSession, follower: STOP_HOOK, skip: false },
    {
      how: "in a terminal (needs tmux), by the monitor",
      open: terminalSession,
      follower: MONITOR,
      skip: !hasTmux,
    },
  ]) {
    test.skipIf(skip)(`is woken once for each change, before and after /clear, ${how}`, async () => {
      const project = projectOf(plugin);
      const session = open(plugin, project);
      await arm(session, project);

      project.write("state", "first-change");
      const first = await session.turn();
      expect(first.news.match(/first-change.*To handle it/g)).toHaveLength(1);
      await end(first, await begin(first));
      await project.polled();
      await eventually(() => expect(followers(session)).toEqual([follower]));
      expect(session.unanswered()).toEqual([]);

      await session.clear();
      await project.polled();
      project.write("state", "second-change");
      const second = await session.turn();
      expect(second.news.match(/second-change.*To handle it/g)).toHaveLength(1);
      expect(second.context).not.toContain("Keep it healthy");
      expect(second.context).toContain("Never delete the data.");
      const token = await begin(second);
      expect(await second.call(bash("rm -rf data"))).toEqual({
        failed: true,
        text: expect.stringContaining("keep-data"),
      });
      expect(existsSync(join(project.dir, "data/db"))).toBe(true);

      second.end();
      const reminded = await session.turn();
      expect(reminded.news).toContain(`watchctl pass end db --token ${token}`);
      reminded.end();
      await project.polled();
      expect(session.unanswered()).toEqual([]);

      await session.say("Stop watching");
      const last = await session.turn();
      expect(last.news).toContain("Stop watching");
      expect(last.news).not.toMatch(/is still open|To handle it/);
      expect(await last.call(bash(`watchctl pass end db --token ${token}`))).toMatchObject(ran);
      // Only the operator may lift a prohibition: by a yes in the terminal, or else by a command of their own.
      const [disarm] = await Promise.all([
        last.call(bash("watchctl disarm db")),
        session.approve?.("only the operator"),
      ]);
      expect(disarm.failed).toBe(!session.approve);
      last.end();
      if (disarm.failed) await project.sh("watchctl disarm db");
      expect(project.bookkeeping().end).toBeDefined();
      await eventually(() => expect(followers(session)).not.toContain(STOP_HOOK));
      await expectCleanExit(session);
    });

    test.skipIf(skip)(`is left in peace by a plugin that is not built, ${how}`, async () => {
      const session = open(unbuilt, projectOf(unbuilt));
      const unprompted = [];
      for (const prompt of ["First", "Second", "Third"]) {
        await session.say(prompt);
        for (let heard = false; !heard; ) {
          const turn = await session.turn();
          expect(turn.context).toContain("The plugin is not built");
          expect(turn.news).not.toMatch(/Stop hook/);
          heard = turn.news.includes(prompt);
          if (!heard) unprompted.push(turn.news);
          // The host itself says that a monitor has failed.
          expect(unprompted.length).toBeLessThanOrEqual(follower === MONITOR ? 1 : 0);
          turn.end();
        }
      }
      await expectCleanExit(session);
    });

    // After its input closes, the host gives a Stop hook 30 seconds before it ends it.
    test.skipIf(skip)(
      `leaves nothing running when it quits with a watch that it armed through MCP, ${how}`,
      async () => {
        const project = projectOf(plugin);
        const session = open(plugin, project);
        await arm(session, project, [load(ARM), call(ARM, { name: "db" })]);
        expect(project.bookkeeping().follow.agent).toBe(String(session.pid()));
        await eventually(() => expect(followers(session)).toEqual([follower]));
        await expectCleanExit(session);
      },
    );
  }

  test("is woken after a turn that ended in an error from the API, and leaves nothing running when it is killed", async () => {
    const project = projectOf(plugin);
    const session = streamSession(plugin, project);
    await arm(session, project, [bash("watchctl arm db")], "fail");
    project.write("state", "changed");
    const woken = await session.turn();
    expect(woken.context).toMatch(/changed.*To handle it/);
    woken.end();
    await eventually(() => expect(followers(session)).toEqual([STOP_HOOK]));
    process.kill(Number(session.pid()), "SIGKILL");
    await eventually(() => expect(session.processes()).toEqual([]));
  });

  test("the plugin passes the host's strict validation", async () => {
    const session = commandSession(plugin, plugin.project(), ["plugin", "validate", plugin.root, "--strict"]);
    await eventually(() => expect(session.host.exit).toBeDefined());
    expect(session.host).toMatchObject({ exit: 0, output: expect.stringContaining("Validation passed") });
  });

  test("a single prompt under -p still exits after it arms a watch", async () => {
    const project = projectOf(plugin);
    const { main } = await claudeCode(plugin, project)({ main: [bash("watchctl arm db")] });
    expect(main.results).toEqual([{ failed: false, text: expect.stringContaining("wakes the agent") }]);
    // A hook that had stayed to follow it would have polled it.
    expect((await project.status()).lastPoll).toBeNull();
  });
});
