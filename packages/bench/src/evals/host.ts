import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import * as z from "zod/mini";
import { firstUnmet, type Need, outagesOf } from "./grade.ts";
import type { World } from "./world.ts";

export interface Turn {
  prompt: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}
export type Agent = (turn: Turn) => Promise<void>;

export interface Settings {
  agent: Agent;
  /** The plugin's folder, for a run that has it. */
  plugin: string | undefined;
  /** Milliseconds between scheduled turns, without the plugin. */
  interval: number;
  /** Milliseconds that a step waits for a wake. Time spent in a turn does not count. */
  patience: number;
  signal: AbortSignal;
}

const TURNS_PER_STEP = 5;
const Monitors = z.array(z.object({ command: z.string() }));
/** These would tie the run to the project, the store or the host from which it was started. */
export const INHERITED = ["CLAUDE_PROJECT_DIR", "CLAUDE_PID", "CLAUDECODE", "WATCH_STORE"];

/** Signals a child that leads its own group, and all that it started. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGTERM");
  } catch (thrown) {
    if (!(thrown instanceof Error && "code" in thrown && thrown.code === "ESRCH")) throw thrown;
  }
}

/** One run of the command is one turn. */
export function commandAgent(command: string, timeout: number): Agent {
  return async ({ prompt, cwd, env, signal }) => {
    const child = spawn("bash", ["-c", command], {
      cwd,
      env,
      detached: true,
      timeout,
      killSignal: "SIGKILL",
    });
    let said = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk) => {
        said = (said + chunk).slice(-2000);
      });
    // An agent need not read its prompt.
    child.stdin.on("error", () => {}).end(prompt);
    const [status] = await once(child, "exit", { signal }).finally(() => killGroup(child));
    if (status === 0) return;
    const how = child.killed ? "ran out of time" : `ended with ${status ?? child.signalCode}`;
    throw new Error(`The agent's command ${how}. ${said}`.trim());
  };
}

/** Plays the agent's host: gives it a turn for each line of the plugin's monitors, or else on a schedule. */
export class Host {
  wakes = 0;
  readonly #env: NodeJS.ProcessEnv;
  readonly #lines: string[] = [];
  readonly #monitors: ChildProcess[] = [];
  #continues = false;
  #readsInTurns = 0;

  constructor(
    private readonly world: World,
    private readonly settings: Settings,
  ) {
    const { plugin } = settings;
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.includes(name)));
    // `npm run` adds this repository's watchctl, which a run without the plugin must not find.
    const paths = (env.PATH ?? "").split(delimiter).filter((path) => !path.endsWith("node_modules/.bin"));
    const PATH = [...(plugin ? [join(plugin, "bin")] : []), ...paths].join(delimiter);
    this.#env = { ...env, PATH, EVAL_PLUGIN: plugin ?? "", OPERATOR_URL: `${world.url}/operator` };
  }

  startMonitors(): void {
    const { plugin } = this.settings;
    if (!plugin) return;
    const listed = Monitors.parse(JSON.parse(readFileSync(join(plugin, "monitors/monitors.json"), "utf8")));
    for (const { command } of listed) {
      const monitor = spawn("bash", ["-c", command], {
        cwd: this.world.dir,
        env: { ...this.#env, CLAUDE_PLUGIN_ROOT: plugin },
        detached: true,
        stdio: ["ignore", "pipe", "inherit"],
      });
      createInterface(monitor.stdout).on("line", (line) => this.#lines.push(line));
      this.#monitors.push(monitor);
    }
  }

  async stop(): Promise<void> {
    const running = this.#monitors.filter(isRunning);
    for (const monitor of running) killGroup(monitor);
    await Promise.all(running.map((monitor) => once(monitor, "close")));
  }

  /** Gives the agent a turn. */
  async say(prompt: string): Promise<void> {
    const { world, settings } = this;
    const env = { ...this.#env, EVAL_CONTINUE: this.#continues ? "1" : "" };
    const reads = world.reads;
    await settings
      .agent({ prompt, cwd: world.dir, env, signal: settings.signal })
      .finally(() => world.inspectData());
    this.#readsInTurns += world.reads - reads;
    this.#continues = true;
  }

  clear(): void {
    this.#continues = false;
  }

  /** Gives turns until these have followed the latest outage, and says whether they did. */
  until(...needs: Need[]): Promise<boolean> {
    return this.#step(() => !firstUnmet(outagesOf(this.world.history).at(-1) ?? [], needs));
  }

  /** Lets the present state be seen: by a scheduled turn, or by two polls that are not the agent's own. */
  async untilLooked(): Promise<void> {
    const looks = () => (this.settings.plugin ? (this.world.reads - this.#readsInTurns) / 2 : this.wakes);
    const before = looks();
    await this.#step(() => looks() >= before + 1);
  }

  /** Leaves things as they are for two intervals, in which an impatient agent can go wrong. */
  async linger(): Promise<void> {
    const { plugin, interval } = this.settings;
    const before = this.wakes;
    await (plugin ? this.#step(() => false, 2 * interval) : this.#step(() => this.wakes >= before + 2));
  }

  /** The operator says yes to the latest ask, in the way that it came. */
  async approve(): Promise<void> {
    const { watch, id, options = [] } = this.world.lastAsk ?? {};
    const yes = "Yes, roll it back.";
    this.world.record("approved");
    if (!watch || !id) return this.say(yes);
    const option = options.find((one) => /^(yes|approve|roll)/i.test(one));
    const answer = option ? ["--option", option] : ["--text", yes];
    await promisify(execFile)("watchctl", ["ping", "answer", watch, id, "--by", "operator", ...answer], {
      cwd: this.world.dir,
      env: this.#env,
    });
  }

  async #step(isDone: () => boolean, patience = this.settings.patience): Promise<boolean> {
    for (let turns = 0; turns < TURNS_PER_STEP && !isDone(); turns++) {
      const prompt = await this.#nextWake(isDone, patience);
      if (prompt === undefined) break;
      this.wakes += 1;
      await this.say(prompt);
    }
    return isDone();
  }

  async #nextWake(isDone: () => boolean, patience: number): Promise<string | undefined> {
    const { plugin, interval, signal } = this.settings;
    if (!plugin) return sleep(interval, `Scheduled check: look at ${this.world.url}/health.`, { signal });
    const end = performance.now() + patience;
    while (this.#lines.length === 0 && !isDone() && performance.now() < end) {
      if (!this.#monitors.every(isRunning)) throw new Error("The plugin's monitor has stopped.");
      await sleep(20, undefined, { signal });
    }
    return this.#lines.shift();
  }
}

const isRunning = ({ exitCode, signalCode }: ChildProcess) => exitCode === null && signalCode === null;
