import { spawn } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, onTestFinished } from "vitest";

export const PLUGIN = fileURLToPath(new URL("..", import.meta.url));

export { eventually } from "../../repo-checks/test/eventually.ts";

const scratch = (prefix) => realpathSync(mkdtempSync(join(tmpdir(), prefix)));

/** A copy of the plugin outside the repository, under a path with a space in it. */
export function install({ built = true } = {}) {
  const home = scratch("watch plugin-");
  const root = join(home, "watch");
  const skipped = ["node_modules", ...(built ? [] : ["dist"])].map((folder) => join(PLUGIN, folder));
  cpSync(PLUGIN, root, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !skipped.includes(path),
  });
  mkdirSync(join(home, "node"));
  symlinkSync(process.execPath, join(home, "node/node"));
  afterAll(() => rmSync(home, { recursive: true, force: true }));
  return { root, home, project: () => project(root, home) };
}

/** An empty project with no packages, whose shell has the plugin on its PATH, as the host arranges. */
function project(root, home) {
  const dir = scratch("watched-");
  const started = [];
  onTestFinished(async () => {
    for (const running of started) await running.end("SIGKILL");
    rmSync(dir, { recursive: true, force: true });
  });

  const start = (script, { cwd = dir, env = {}, input = "" } = {}) => {
    const PATH = [join(root, "bin"), join(home, "node"), "/usr/bin", "/bin"].join(":");
    const child = spawn("bash", ["--norc", "-ec", script], {
      cwd,
      env: { PATH, HOME: home, CLAUDE_PLUGIN_ROOT: root, ...env },
    });
    const exited = new Promise((resolve) => child.on("close", resolve));
    const running = {
      child,
      exited,
      stdout: "",
      stderr: "",
      end(signal) {
        child.kill(signal);
        return exited;
      },
    };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        running[stream] += text;
      });
    }
    child.stdin.on("error", () => undefined);
    if (input !== null) child.stdin.end(input);
    started.push(running);
    return running;
  };

  const sh = async (script, options = {}) => {
    const running = start(script, options);
    const code = await running.exited;
    return { code, stdout: running.stdout, stderr: running.stderr };
  };

  const { hooks } = JSON.parse(readFileSync(join(root, "hooks/hooks.json"), "utf8"));
  return {
    dir,
    start,
    sh,
    /** Runs the hook's own command line, from a folder that is not the project. */
    hook: (options = {}) =>
      sh(hooks.SessionStart[0].hooks[0].command, {
        cwd: home,
        input: JSON.stringify({ hook_event_name: "SessionStart", source: "compact", cwd: dir }),
        ...options,
      }),
    write(file, contents, mode = 0o644) {
      mkdirSync(dirname(join(dir, file)), { recursive: true });
      writeFileSync(join(dir, `${file}.new`), contents, { mode });
      renameSync(join(dir, `${file}.new`), join(dir, file));
    },
  };
}
