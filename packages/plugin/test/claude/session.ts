import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** Only the copy that `.ci/install-claude-code` puts here is ever run, and never one on the PATH. */
export const PROGRAM = fileURLToPath(
  new URL("../../../../node_modules/.cache/claude-code/node_modules/.bin/claude", import.meta.url),
);
const TOOLS = "Bash,Monitor,Skill,Agent,Read,Edit,Write,mcp__plugin_watch_watch";

/** With only loopback, nothing can reach a real model. */
const OFFLINE = [
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
];

export const hasClaudeCode = existsSync(PROGRAM) && spawnSync("unshare", [...OFFLINE, "true"]).status === 0;
export const NEEDS = "needs .ci/install-claude-code, unshare and ip";

export const call = (tool, input) => ({ tool, input });
export const bash = (command) => call("Bash", { command });
/** Monitor and the MCP tools must be loaded before they are called. */
export const load = (tool) => call("ToolSearch", { query: `select:${tool}` });
export const subagent = (script) =>
  call("Agent", { description: "Do a task", prompt: `script:${script}`, run_in_background: false });

export const withPlugin = (plugin) => ["--plugin-dir", plugin.root, "--allowedTools", TOOLS];

/** A fresh home, and a way to run one of this folder's programs in a project with that home and no network. */
export function offline(plugin, project) {
  const home = mkdtempSync(join(tmpdir(), "claude-home-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const path = `${join(plugin.home, "node")}:/usr/bin:/bin`;
  const env = [
    `HOME=${home}`,
    `TMPDIR=${home}`,
    `PATH=${path}`,
    "SHELL=/bin/bash",
    "ANTHROPIC_API_KEY=dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
  ];
  const start = (file) =>
    spawn(
      "unshare",
      [...OFFLINE, "env", "-i", ...env, "node", fileURLToPath(new URL(file, import.meta.url))],
      {
        cwd: project.dir,
        stdio: ["pipe", "pipe", "inherit"],
      },
    );
  return { home, path, start };
}

/**
 * The real Claude Code, with an installed plugin, in a project. Each call of the result is one run of it, in which
 * the model makes the calls of `scripts.main` in order. Runs share a home, so `--continue` resumes the last.
 */
export function claudeCode(plugin, project) {
  const { start } = offline(plugin, project);
  return async (scripts, flags = []) => {
    const child = start("scripted-model.mjs");
    const args = ["-p", "script:main", ...withPlugin(plugin), ...flags];
    child.stdin.end(JSON.stringify({ program: PROGRAM, args, scripts }));
    const { code, stdout, stderr, played } = JSON.parse(await text(child.stdout));
    if (code !== 0) throw new Error(`Claude Code exited with ${code}. ${stdout} ${stderr}`);
    return played;
  };
}
