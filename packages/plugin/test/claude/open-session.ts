import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../installed.ts";
import { offline, PROGRAM, withPlugin } from "./session.ts";

/** Sessions of the real Claude Code that stay open, in which a test plays the user and the model. */

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (messages) =>
  messages
    .flatMap(blocksOf)
    .map((block) => block.text ?? "")
    .join("\n");
const newsIn = (messages) =>
  textOf(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));

/** The processes that have this home, which are those that the session started. */
function processesOf(home) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      if (!readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`)) return [];
      return [
        { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") },
      ];
    } catch {
      // It has ended, or is not a process.
      return [];
    }
  });
}

function open({ home, start }, program, args, screen?) {
  const relay = start("relayed-model.mjs");
  const closed = once(relay, "close");
  const send = (message) => relay.stdin.write(`${JSON.stringify(message)}\n`);
  const host = { output: "", exit: undefined };
  const requests = [];
  createInterface({ input: relay.stdout }).on("line", (line) => {
    const { request, output = "", ...rest } = JSON.parse(line);
    if (request) requests.push(request);
    Object.assign(host, rest, { output: host.output + output });
  });
  const processes = () => processesOf(home).filter(({ pid }) => pid !== relay.pid);
  onTestFinished(async () => {
    relay.stdin.end();
    await eventually(() => {
      const left = processes();
      for (const { pid } of left) process.kill(pid, "SIGKILL");
      expect(left).toEqual([]);
    });
    await closed;
  });
  send({ program, args });

  const nextRequest = () =>
    eventually(() => {
      if (requests.length > 0) return requests.shift();
      throw new Error(`The model was not called. The host shows:\n${screen?.() ?? host.output.slice(-3000)}`);
    });
  return {
    host,
    send,
    processes,
    /** Claude Code's own process. */
    pid: () => processes().find(({ command }) => command.startsWith(PROGRAM))?.pid,
    /** What the model has been told and has not yet answered. */
    unanswered: () => requests.map(newsIn),
    /** Waits for the model to be called. It gives what is new to the model, its whole context, and the ways to answer. */
    async turn() {
      const messages = await nextRequest();
      const turn = {
        news: newsIn(messages),
        context: textOf(messages),
        async call({ tool: name, input }) {
          const id = `toolu_${randomUUID()}`;
          send({ reply: { type: "tool_use", id, name, input } });
          const next = await nextRequest();
          turn.context = textOf(next);
          const result = next.flatMap(blocksOf).find((block) => block.tool_use_id === id);
          return { failed: result.is_error === true, text: textOf([result]) };
        },
        /** Refuses this request and each retry, until the host gives the turn up. Only a stream shows when it has. */
        async fail() {
          const reply = { type: "error", error: { type: "invalid_request_error", message: "Refused." } };
          const from = host.output.length;
          send({ reply });
          await eventually(() => {
            if (requests.shift()) send({ reply });
            expect(host.output.slice(from)).toContain('"type":"result"');
          });
        },
        end: () => void send({ reply: { type: "text", text: "Done." } }),
      };
      return turn;
    },
  };
}

/** One of the host's own subcommands. */
export const commandSession = (plugin, project, args) => open(offline(plugin, project), PROGRAM, args);

/** `claude -p` with stream-json input, as a program drives it. No monitor runs there. */
export function streamSession(plugin, project) {
  const formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const session = open(offline(plugin, project), PROGRAM, ["-p", ...formats, ...withPlugin(plugin)]);
  const say = (content) =>
    void session.send({ input: `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n` });
  return {
    ...session,
    say: async (text) => say(text),
    async clear() {
      const ids = () => new Set(session.host.output.match(/"session_id":"[^"]+"/g)).size;
      const before = ids();
      say("/clear");
      await eventually(() => expect(ids()).toBeGreaterThan(before));
    },
    /** There is nobody to ask, so the host refuses a call that needs a yes. */
    approve: undefined,
    quit: async () => void session.send({ input: null }),
  };
}

/** `claude` in a terminal, which is a tmux server of its own. */
export function terminalSession(plugin, project) {
  const place = offline(plugin, project);
  const [socket, config] = [join(place.home, "tmux.sock"), join(place.home, "tmux.conf")];
  const settings = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: ["dummy"], rejected: [] },
    projects: { [project.dir]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(place.home, ".claude.json"), JSON.stringify(settings));
  const command = [
    "env",
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false",
    PROGRAM,
    ...withPlugin(plugin),
    "--permission-mode",
    "default",
  ];
  const quoted = command.map((word) => `'${word}'`).join(" ");
  writeFileSync(config, `new-session -d -c '${project.dir}' -x 200 -y 50 ${quoted}\nset -s exit-empty on\n`);

  // tmux copies some of its first client's environment into the session.
  const client = { encoding: "utf8", stdio: "pipe", env: { PATH: place.path } } as const;
  const tmux = (...args) => execFileSync("tmux", ["-u", "-S", socket, ...args], client);
  const screen = () => tmux("capture-pane", "-p");
  const shows = (text) => eventually(() => expect(screen()).toMatch(text), { interval: 100 });
  const session = open(place, "tmux", ["-D", "-u", "-S", socket, "-f", config], screen);
  const say = async (text) => {
    await shows(/^❯/m);
    tmux("send-keys", "-l", text);
    await shows(new RegExp(`^❯\\s${text}`, "m"));
    tmux("send-keys", "Enter");
  };
  return {
    ...session,
    say,
    async clear() {
      await say("/clear");
      await eventually(() => expect(screen()).not.toContain("Done."), { interval: 100 });
    },
    /** Says yes to the host's question about a call. */
    async approve(question) {
      await shows(question);
      await eventually(
        () => {
          if (!screen().includes("❯ 1. Yes")) return;
          tmux("send-keys", "Enter");
          throw new Error(`The question is still open:\n${screen()}`);
        },
        { interval: 500 },
      );
    },
    quit: () => say("/exit"),
  };
}
