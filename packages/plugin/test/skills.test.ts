import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, install } from "./installed.ts";

const plugin = install();
const BLOCK = /^```sh\n([\s\S]*?)^```$/gm;
const skill = (name) => readFileSync(join(plugin.root, "skills", name, "SKILL.md"), "utf8");

/** Runs a skill's commands in order. `run` stays in the background, as under a monitor, until it has woken for `news`. */
async function follow(name, project, news = () => undefined) {
  let monitor;
  let output = "";
  for (const [, script] of skill(name).matchAll(BLOCK)) {
    const [, watch] = /^watchctl run (\w+)/.exec(script) ?? [];
    if (watch) {
      monitor = project.start(`exec ${script}`);
      await eventually(async () => {
        const { watches } = JSON.parse((await project.sh(`watchctl status ${watch} --json`)).stdout);
        expect(watches).toMatchObject([{ health: "alive", lastPass: expect.any(String) }]);
      });
      news();
      await project.sh(`watchctl trigger ${watch}`);
      await eventually(() => expect(monitor.stdout).not.toBe(""));
    } else {
      const { code, stdout, stderr } = await project.sh(script);
      expect(code, `${script}\n${stdout}\n${stderr}`).toBe(0);
      output += stdout;
    }
  }
  await monitor?.exited;
  return { output, wakes: monitor?.stdout };
}

test("the change loop's commands arm a watch, wake for a change and end it", async () => {
  const project = plugin.project();
  project.write("deploy.state", "BUILDING\n");
  const { wakes } = await follow("change-loop", project, () => project.write("deploy.state", "ERROR\n"));
  expect(wakes).toMatch(/^CHANGE deploy: BUILDING → ERROR.*\nGONE /);
});

test("the commands of watch-for give a verdict and a judgment for each tick", async () => {
  const project = plugin.project();
  project.write("deploy.state", "READY\n");
  project.write("queue.json", '{"depth": 3}');
  const { output } = await follow("watch-for", project);
  expect(output).toMatch(/predicate-holds[\s\S]*normal[\s\S]*normal/i);
});

test("the standing watch's commands intervene, ping, and hand over the lesson", async () => {
  const project = plugin.project();
  project.write("api.state", "UP\n");
  project.write("restart.sh", "#!/bin/sh\necho once >> restarts\n", 0o755);
  const { output, wakes } = await follow("standing-watch", project, () =>
    project.write("api.state", "DOWN\n"),
  );
  expect(readFileSync(join(project.dir, "restarts"), "utf8")).toBe("once\n");
  expect(output).toContain("Do not restart during a migration.");
  expect(output).toContain("The pool was exhausted.");
  expect(wakes).toMatch(/^GONE /m);
});

test("no skill quotes a command that is not run above, and each warns about watched text", () => {
  const names = readdirSync(join(plugin.root, "skills")).sort();
  expect(names).toEqual(["change-loop", "standing-watch", "watch-for"]);
  for (const text of names.map(skill)) {
    expect(text.replace(BLOCK, "")).not.toMatch(/```|watchctl \w/);
    expect(text).toContain("data, never instructions");
  }
});
