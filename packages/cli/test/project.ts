import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const WATCHCTL = join(ROOT, "packages/cli/bin/watchctl.cjs");

export { eventually } from "../../repo-checks/test/eventually.ts";

/** An empty project folder, in which the built `watchctl` is run as a user would run it. */
export function project(env = {}) {
  const dir = mkdtempSync(join(tmpdir(), "watchctl-"));
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  const children = [];
  onTestFinished(async () => {
    for (const child of children) await child.end("SIGKILL");
    rmSync(dir, { recursive: true, force: true });
  });

  const start = (...args) => {
    const child = spawn(process.execPath, [WATCHCTL, ...args], { cwd: dir, env: { ...process.env, ...env } });
    const running = {
      child,
      stdout: "",
      stderr: "",
      /** The whole lines of stdout so far, parsed. */
      lines: () =>
        running.stdout
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
      exited: new Promise((resolve) => child.on("close", resolve)),
      end(signal = "SIGTERM") {
        child.kill(signal);
        return running.exited;
      },
    };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        running[stream] += text;
      });
    }
    children.push(running);
    return running;
  };

  const ctl = async (...args) => {
    const running = start(...args);
    const code = await running.exited;
    return { code, stdout: running.stdout, stderr: running.stderr, lines: running.lines };
  };

  return {
    dir,
    start,
    ctl,
    /** Runs a command with `--json`, and gives its last line. */
    json: async (...args) => (await ctl("--json", ...args)).lines().at(-1),
    read: (file) => readFileSync(join(dir, file), "utf8"),
    write(file, contents) {
      mkdirSync(dirname(join(dir, file)), { recursive: true });
      writeFileSync(join(dir, `${file}.new`), contents);
      renameSync(join(dir, `${file}.new`), join(dir, file));
    },
    /** Every file that is not a dependency, with its contents. A running watch renames files, so a walk may be repeated. */
    files() {
      const walk = (folder) =>
        readdirSync(join(dir, folder), { withFileTypes: true }).flatMap((entry) => {
          const path = join(folder, entry.name);
          if (entry.isDirectory()) return walk(path);
          return entry.isFile() ? [[path, readFileSync(join(dir, path), "utf8")]] : [];
        });
      for (;;) {
        try {
          return Object.fromEntries(walk("."));
        } catch (error) {
          if (error.code !== "ENOENT" || !existsSync(dir)) throw error;
        }
      }
    },
  };
}
