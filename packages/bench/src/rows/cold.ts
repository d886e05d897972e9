import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { figure, ratio } from "../figure.ts";
import { race } from "../in-child.ts";
import { PACKAGE, WATCHCTL } from "../lab.ts";
import { noticed, type Row } from "../row.ts";

const TRAP = "A restart does not help.";

export const cold: Row = {
  name: "cold",
  title: "A cold command line",
  async run(lab) {
    const dir = lab.folder();
    const node = (...args: string[]) => {
      const run = spawnSync(process.execPath, args, { cwd: dir, env: {}, encoding: "utf8", timeout: 30_000 });
      if (run.status !== 0) throw new Error(`${args.join(" ")} exited with ${run.status}. ${run.stderr}`);
      return run.stdout;
    };
    const runbook = `import { writeFileSync } from "node:fs";
import { defineWatch } from "@watch/runtime";
writeFileSync("loaded", "");
export default defineWatch({ name: "deploy", checks: { deploy: () => "up" } });
`;
    mkdirSync(join(dir, "watches"));
    symlinkSync(join(PACKAGE, "node_modules"), join(dir, "node_modules"));
    writeFileSync(join(dir, "watches/deploy.watch.ts"), runbook);
    node(WATCHCTL, "run", "--once");
    node(WATCHCTL, "ledger", "add", "deploy", "--class", "trap", "--key", "restart", "--text", TRAP);
    // This throws unless loading the runbook does leave its mark.
    rmSync(join(dir, "loaded"));

    let seen = 0;
    const shows = (text: string, ...args: string[]) => {
      seen += noticed(args.join(" "), Number(node(WATCHCTL, ...args).includes(text)), 1);
    };
    const ms = await race(lab.tiny ? 1 : 15, {
      node: () => node("-e", "0"),
      status: () => shows("deploy", "status"),
      show: () => shows(TRAP, "ledger", "show", "deploy"),
    });
    return {
      figures: [
        ratio("watchctl status / node -e 0", ms("status"), ms("node"), 3),
        ratio("watchctl ledger show / node -e 0", ms("show"), ms("node"), 3),
        figure("Runbooks that they loaded", "", [Number(existsSync(join(dir, "loaded")))], 0),
        figure("node -e 0", "ms", ms("node")),
      ],
      noticed: seen,
    };
  },
};
