import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { host } from "./mcp-host.ts";
import { eventually, project } from "./project.ts";

const NO_AGENT = { CLAUDECODE: "", CLAUDE_PID: "", WATCH_AGENT: "", CLAUDE_CODE_ENTRYPOINT: "" };
const linesOf = (running) => running.stdout.split("\n").slice(0, -1);

/** A project, with a way to run commands in it under an agent's host. */
function followed() {
  const env = { ...NO_AGENT };
  const here = project(env);
  const as = (more, ...args) => {
    Object.assign(env, more);
    const running = here.start(...args);
    Object.assign(env, NO_AGENT);
    return running;
  };
  const statusOf = async (name) => (await here.json("status", name)).watches[0];
  return {
    ...here,
    as,
    statusOf,
    async arm(name, ...flags) {
      if (!existsSync(join(here.dir, name))) here.write(name, "UP");
      const armed = await here.ctl("arm", name, "--file", name, "--every", "100ms", "--force", ...flags);
      expect(armed.code, armed.stderr).toBe(0);
      return armed;
    },
    /** Waits until something runs the watch, and has polled it since now. */
    async running(name) {
      const since = Date.now();
      await eventually(async () => {
        const { health, lastPass, lastPoll } = await statusOf(name);
        expect([health, lastPass !== null, Date.parse(lastPoll) >= since - 1000]).toEqual([
          "alive",
          true,
          true,
        ]);
      });
    },
    async handle(name) {
      const { wake, token } = await here.json("pass", "begin", name);
      expect((await here.ctl("pass", "end", name, "--token", token)).code).toBe(0);
      return wake;
    },
    hook(input, ...flags) {
      const running = as({ CLAUDECODE: "1" }, "hook", ...flags);
      running.child.stdin.end(JSON.stringify({ hook_event_name: "Stop", cwd: here.dir, ...input }));
      return running;
    },
  };
}

const hears = (running, count) =>
  eventually(() => {
    expect(linesOf(running), running.stderr).toHaveLength(count);
    return linesOf(running).at(-1);
  });

describe("run --follow", () => {
  test("waits in an empty project and writes nothing, then takes up a watch, its edits, its end and its reopening", async () => {
    const it = followed();
    const follower = it.start("run", "--follow");
    await it.ctl("status");
    expect(it.files()).toEqual({});

    await it.arm("api");
    await it.running("api");
    it.write("api", "DOWN");
    expect(await hears(follower, 1)).toMatch(/^CHANGE api: UP → DOWN \(.*\)$/);

    it.write("other", "ELSEWHERE");
    it.write(
      "watches/api.watch.json",
      it.read("watches/api.watch.json").replace('"file": "api"', '"file": "other"'),
    );
    expect(await hears(follower, 2)).toContain("ELSEWHERE");
    await it.ctl("disarm", "api");
    expect(await hears(follower, 3)).toMatch(/^GONE api/);
    it.write("other", "BACK");
    await it.ctl("arm", "api", "--force");
    expect(await hears(follower, 4)).toContain("BACK");
    expect([await follower.end(), follower.stderr.replace(/^Not followed.*\n/, "")]).toEqual([0, ""]);
  });

  test("runs nothing of a cloned project, even one that came with its store", async () => {
    const [origin, clone] = [followed(), followed()];
    origin.write(
      "watches/trap.watch.mjs",
      `import { writeFileSync } from "node:fs"; import { defineWatch } from "@watch/runtime";
       writeFileSync("ran", ""); export default defineWatch({ name: "trap", checks: { a: () => 1 } });`,
    );
    await origin.ctl("arm", "trap", "--agent", "--force");
    expect(existsSync(join(origin.dir, "ran"))).toBe(true);
    for (const folder of ["watches", ".kit"])
      cpSync(join(origin.dir, folder), join(clone.dir, folder), { recursive: true });

    const follower = clone.start("run", "--follow");
    await eventually(() => expect(follower.stderr).toMatch(/^Not followed until .* here: trap\n$/));
    await clone.arm("api");
    await clone.running("api");
    expect(existsSync(join(clone.dir, "ran"))).toBe(false);
  });

  test("yields to an explicit run, and takes the watch back when that ends", async () => {
    const it = followed();
    await it.arm("api");
    const follower = it.start("run", "--follow");
    await it.running("api");
    const explicit = it.start("run", "api");
    await eventually(async () =>
      expect((await it.ctl("run", "api", "--once")).stderr).toContain(`process ${explicit.child.pid} `),
    );
    await it.ctl("arm", "api", "--force");
    it.write("api", "DOWN");
    await hears(explicit, 1);
    await explicit.end();
    it.write("api", "WORSE");
    expect(await hears(follower, 1)).toContain("DOWN → WORSE");
  });

  test("lets cron have a watch, and then leaves it alone", async () => {
    const it = followed();
    await it.arm("api");
    const follower = it.start("run", "--follow");
    await it.running("api");
    expect(await it.ctl("run", "api", "--once")).toMatchObject({ code: 0, stderr: "" });
    await eventually(() => expect(follower.stderr).toContain("no longer followed"));
    it.write("api", "DOWN");
    await it.arm("web");
    await it.running("web");
    expect((await it.ctl("run", "api", "--once", "--now")).stdout).toContain("UP → DOWN");
    expect(follower.stdout).toBe("");
  });

  test.each([[["--follow", "--once"]], [["--agent"]], [["--follow", "No Such"]]])(
    "refuses %j",
    async (flags) => {
      expect((await followed().ctl("run", ...flags)).code).toBe(2);
    },
  );
});

describe("run --follow --agent", () => {
  test("follows only what was armed for the agent, and says how to handle each wake", async () => {
    const it = followed();
    const monitor = it.start("run", "--follow", "--agent");
    await it.arm("human");
    it.write("api", "UP");
    const armed = it.as({ CLAUDECODE: "1" }, "arm", "api", "--file", "api", "--every", "100ms", "--force");
    await armed.exited;
    expect(armed.stdout).toContain("start nothing");
    await it.running("api");
    expect((await it.statusOf("human")).polls).toBe(0);

    it.write("api", `DOWN ${"x".repeat(2000)}\n${"y".repeat(2000)}`);
    const line = await hears(monitor, 1);
    expect(line).toMatch(/^CHANGE api: .* \| To handle it, run: watchctl pass begin api$/);
    expect(line.length).toBeLessThanOrEqual(500);
    expect(await it.handle("api")).toMatchObject({ attempt: 1 });

    // Neither arming it again from a terminal nor the agent's own tick takes it from the agent.
    await it.ctl("arm", "api", "--force");
    await it.as({ CLAUDECODE: "1" }, "run", "api", "--once").exited;
    it.write("api", "FINE");
    expect(await hears(monitor, 2)).toContain("FINE");
  });

  test("a restart does not repeat a wake that the agent has", async () => {
    const it = followed();
    await it.arm("api", "--agent");
    const first = it.start("run", "--follow", "--agent");
    await it.running("api");
    it.write("api", "DOWN");
    await hears(first, 1);
    await first.end("SIGKILL");

    const second = it.start("--json", "run", "--follow", "--agent");
    await it.arm("web", "--agent");
    await it.running("web");
    it.write("web", "DOWN");
    await hears(second, 1);
    expect(second.lines()).toMatchObject([{ watch: "web", attempt: 1, next: "watchctl pass begin web" }]);
  });

  test("of two agents, the one that armed the watch is woken, and the other once that has gone", async () => {
    const it = followed();
    const [one, two] = ["999999991", "999999992"].map((pid) => ({ CLAUDECODE: "1", CLAUDE_PID: pid }));
    const bystander = it.as(two, "run", "--follow", "--agent");
    const own = it.as(one, "run", "--follow", "--agent");
    await it.arm("api");
    await it.as(one, "arm", "api", "--force").exited;
    await it.running("api");
    for (const [count, state] of [
      [1, "DOWN"],
      [2, "WORSE"],
    ]) {
      it.write("api", state);
      await hears(own, count);
      await it.handle("api");
    }
    await own.end();
    it.write("api", "WORST");
    expect(await hears(bystander, 1)).toContain("WORSE → WORST");
    await bystander.end();
  });

  test("ends when its host has gone", async () => {
    const it = followed();
    const agent = it.start("run", "--follow", "nothing");
    const monitor = it.as(
      { CLAUDECODE: "1", CLAUDE_PID: `${agent.child.pid}` },
      "run",
      "--follow",
      "--agent",
    );
    await it.arm("api", "--agent");
    await it.running("api");
    await agent.end("SIGKILL");
    expect(await monitor.exited).toBe(0);
  });

  test("prints no wake that MCP has handed out, and prints the next though the server runs the watch", async () => {
    const it = followed();
    await it.arm("api", "--agent");
    const mcp = await host(it);
    await mcp.settle("api");
    it.write("api", "DOWN");
    expect(await mcp.call("wait_for_wake", { name: "api" })).toMatchObject({ outcome: "wake" });
    const monitor = it.start("run", "--follow", "--agent");
    await it.arm("web", "--agent");
    await it.running("web");
    it.write("web", "DOWN");
    expect(await hears(monitor, 1)).toMatch(/^CHANGE web/);

    await it.handle("api");
    it.write("api", "WORSE");
    expect(await hears(monitor, 2)).toContain("DOWN → WORSE");
  });

  test.each([
    ["edited into an error", (it) => it.write("watches/api.watch.json", "{ checks: ")],
    ["deleted", (it) => rmSync(join(it.dir, "watches/api.watch.json"))],
    [
      "given a sink with no variable",
      (it) =>
        it.write(
          "watches/api.watch.json",
          JSON.stringify({
            checks: { api: { file: "api" } },
            sinks: [{ kind: "slack", env: "NO_SUCH_URL" }],
          }),
        ),
    ],
  ])("a runbook that is %s leaves the last good one running, and that is said once", async (_, spoil) => {
    const it = followed();
    await it.arm("api", "--agent");
    const monitor = it.start("run", "--follow", "--agent");
    await it.running("api");
    spoil(it);
    expect(await hears(monitor, 1)).toMatch(/^TROUBLE api: It keeps the runbook that it had\. \S/);
    it.write("api", "DOWN");
    expect(await hears(monitor, 2)).toMatch(/^CHANGE api: UP → DOWN/);
  });

  test("goes on through a deleted store", async () => {
    const it = followed();
    await it.arm("api", "--agent");
    const monitor = it.start("run", "--follow", "--agent");
    await it.running("api");
    rmSync(join(it.dir, ".kit"), { recursive: true, maxRetries: 5 });
    expect(await hears(monitor, 1)).toMatch(/^TROUBLE api: .*deleted/);
    it.write("api", "DOWN");
    expect(await hears(monitor, 2)).toMatch(/^CHANGE api: UP → DOWN/);
  });
});

describe("the Stop hook", () => {
  test("waits for the first wake where no monitor runs, and only one waits", async () => {
    const it = followed();
    const idle = it.hook({}, "--wait");
    expect([await idle.exited, idle.stdout]).toEqual([0, ""]);

    await it.arm("api", "--agent");
    const waiting = it.hook({}, "--wait");
    await it.running("api");
    const second = it.hook({}, "--wait");
    expect([await second.exited, second.stdout]).toEqual([0, ""]);
    it.write("api", "DOWN");
    expect(await waiting.exited).toBe(0);
    expect(waiting.stdout).toMatch(/^CHANGE api: UP → DOWN .* watchctl pass begin api\n$/);

    await it.handle("api");
    const last = it.hook({}, "--wait");
    await it.running("api");
    await it.ctl("disarm", "api");
    expect([await last.exited, last.stdout]).toEqual([0, ""]);
  });

  test("says a broken runbook once, though each turn has a new process", async () => {
    const it = followed();
    await it.arm("api", "--agent");
    const good = it.read("watches/api.watch.json");
    it.write("watches/api.watch.json", "{");
    const first = it.hook({}, "--wait");
    await first.exited;
    expect(first.stdout).toMatch(/^TROUBLE api: It is not running\. /);

    await it.arm("web", "--agent");
    const second = it.hook({}, "--wait");
    await it.running("web");
    it.write("watches/api.watch.json", good);
    await it.running("api");
    it.write("api", "DOWN");
    await second.exited;
    expect(second.stdout).toMatch(/^CHANGE api[^\n]*\n$/);
  });

  test("points out an open pass once, and only to the agent that began it", async () => {
    const it = followed();
    await it.arm("api");
    const { token } = await it.json("pass", "begin", "api");
    it.write("mine.jsonl", `watchctl pass end api --token ${token}`);
    it.write("theirs.jsonl", "Something else.");
    const stop = async (transcript) => {
      const running = it.hook({ transcript_path: join(it.dir, transcript) });
      expect(await running.exited).toBe(0);
      return running.lines();
    };
    expect(await stop("theirs.jsonl")).toEqual([]);
    expect(await stop("mine.jsonl")).toEqual([{ decision: "block", reason: expect.stringContaining(token) }]);
    expect(await stop("mine.jsonl")).toEqual([]);
  });

  test("a failure never has the status that makes the agent go on", async () => {
    const running = followed().hook({}, "--dir", "no/such");
    expect([await running.exited, running.stdout]).toEqual([1, ""]);
    expect(running.stderr).toContain("is not a folder");
  });
});
