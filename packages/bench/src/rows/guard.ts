import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { figure, ratio } from "../figure.ts";
import { race } from "../in-child.ts";
import { PACKAGE, ROOT, WATCHCTL } from "../lab.ts";
import { noticed, type Row } from "../row.ts";

const WATCHES = 20;
const PLUGIN = join(ROOT, "packages/plugin/bin/watchctl");
const HARMLESS = "git status --short && npm test 2>&1 | tail -20";

const runbook = (n: number) => `import { writeFileSync } from "node:fs";
import { defineWatch } from "@watch/runtime";
writeFileSync("loaded", "");
export default defineWatch({
  name: "w${n}",
  checks: { service: () => "up" },
  standing: [{ class: "prohibition", key: "keep", text: "Keep the data.", commands: ["rm data${n}", "git push --force"] }],
  actions: { rollback: { command: "./rollback.sh ${n}", approval: true } },
});
`;

export const guard: Row = {
  name: "guard",
  title: "The guard's hook, on a call that matches nothing",
  async run(lab) {
    const dir = lab.folder();
    const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
    const run = (command: string, file: string, ...args: string[]) => {
      const input = JSON.stringify({ cwd: dir, tool_name: "Bash", tool_input: { command } });
      const ran = spawnSync(file, args, { cwd: dir, env, input, encoding: "utf8", timeout: 120_000 });
      if (ran.status !== 0) throw new Error(`${args.join(" ")} exited with ${ran.status}. ${ran.stderr}`);
      return ran;
    };
    mkdirSync(join(dir, "watches"));
    symlinkSync(join(PACKAGE, "node_modules"), join(dir, "node_modules"));
    for (let n = 0; n < WATCHES; n++) writeFileSync(join(dir, `watches/w${n}.watch.ts`), runbook(n));
    run("", "node", WATCHCTL, "run", "--once");
    // This throws unless loading a runbook does leave its mark.
    rmSync(join(dir, "loaded"));

    const programs = {
      node: ["node", "-e", "0"],
      hook: ["node", WATCHCTL, "guard", "--hook"],
      plugin: [PLUGIN, "guard", "--hook"],
    } as const;
    const allow = (file: string, ...args: string[]) => {
      const ran = run(HARMLESS, file, ...args);
      if (ran.stdout !== "") throw new Error(`A harmless call was stopped: ${ran.stdout}`);
      return ran.stderr;
    };
    const rounds = lab.tiny ? 1 : 15;
    const ms = await race(rounds, {
      node: () => allow(...programs.node),
      hook: () => allow(...programs.hook),
      plugin: () => allow(...programs.plugin),
    });
    const cpuOf = (program: readonly string[]) => {
      const [user = "", system = ""] = allow(
        "bash",
        "--norc",
        "-c",
        'TIMEFORMAT="%3U %3S"; time "$@"',
        "-",
        ...program,
      ).split(" ");
      return Number(user) + Number(system);
    };
    const cpu = Array.from({ length: rounds }, () => ({
      node: cpuOf(programs.node),
      plugin: cpuOf(programs.plugin),
    }));
    const denied = run(`rm -r data${WATCHES - 1}`, ...programs.plugin).stdout.includes('"deny"');
    return {
      figures: [
        ratio("guard --hook / node -e 0", ms("hook"), ms("node"), 3),
        ratio("The same through the plugin / node -e 0", ms("plugin"), ms("node"), 3),
        ratio(
          "Its CPU through the plugin / node -e 0",
          cpu.map(({ plugin }) => plugin),
          cpu.map(({ node }) => node),
          3,
        ),
        figure("Runbooks that it loaded", "", [Number(existsSync(join(dir, "loaded")))], 0),
      ],
      noticed: noticed("The guard", Number(denied), 1),
    };
  },
};
