import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../../repo-checks/test/eventually.ts";
import { poll } from "../probe.ts";
import { command } from "./command.ts";

vi.mock("node:child_process", { spy: true });

const dir = realpathSync(mkdtempSync(join(tmpdir(), "command-")));
afterAll(() => rmSync(dir, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const run = (script, options) => poll(command(script, options), { dir });
const pidsIn = (name) => readFileSync(join(dir, name), "utf8").match(/\d+/g).map(Number);
const running = (pid) =>
  new RegExp(`^ *${pid} +[^Z ]`, "m").test(
    execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" }),
  );
const ended = (pids) => eventually(() => expect(pids.filter(running)).toEqual([]));

test.each([
  ["printf 'a\\r\\nb\\n\\n'; exit 3", "a\nb", 3],
  ["false | true", "", 0],
  ["test -e nothing", "", 1],
  ["seq 1 200000 | head -1", "1", 0],
  ["set -o pipefail; yes | head -1", "y", 141],
  ["cat; echo out >/dev/stdout; echo err >/dev/stderr", "out", 0],
  ['set -u; true | false; echo "$? $PIPESTATUS $#"; : 127; echo $_', "1 0 0\n127", 0],
  ["trap 'echo bye' EXIT; (trap 'echo sub' EXIT; true); echo \"$(echo é)\"", "sub\né\nbye", 0],
  ["command -v missing-tool || echo absent", "absent", 0],
  ["(sleep 0.05; echo late) & echo early", "early\nlate", 0],
])("%s is a reading", async (script, value, exit) => {
  expect(await run(script)).toMatchObject({ value, exit });
});

test.each([
  ["missing-tool | sort", /missing-tool: command not found/],
  ["missing-tool 2>/dev/null | sort", /missing-tool/],
  ["./missing | sort", /No such file/],
  ["/no/such 2>/dev/null | sort; echo done", /not found/],
  ['echo "$(./missing)"', /not found/],
  ['echo "$(./missing | sort)"', /not found/],
  ["(./missing | sort) | cat", /not found/],
  ["f() { ./missing | sort; }; f | cat", /not found/],
  ["trap 'true' EXIT; ./missing | sort", /not found/],
  ["./missing | while read -r line; do :; done", /not found/],
  ["/dev/null | sort", /could not be executed/],
  ["echo why >&2; kill -KILL $$", /137.*why/],
  ["yes", /16 MiB/],
  ["yes >&2", /16 MiB/],
])("%s is a failed poll", async (script, error) => {
  expect((await run(script)).error).toMatch(error);
});

test("a poll has the current environment, and nothing of the poll before", async () => {
  await run("cd /; export LEFT=over");
  expect((await run('echo "$PWD:$LEFT"')).value).toBe(`${dir}:`);
  vi.stubEnv("LEFT", "new");
  expect((await run("echo $LEFT", { select: (text, { exit }) => [text, exit] })).value).toEqual(["new", 0]);
});

test("a missing folder is a failed poll", async () => {
  expect((await poll(command("true"), { dir: join(dir, "gone") })).error).toMatch(/gone/);
});

test("a timeout carries stderr, ends the group and holds up no other poll", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  // A new environment needs a new launcher, and this one takes a second to start.
  vi.stubEnv("FRESH", "1");
  vi.mocked(spawn).mockImplementationOnce((...args) => {
    vi.advanceTimersByTime(1000);
    return spawn(...args);
  });
  const slow = run("echo stuck >&2; sleep 300 & echo $$ $! >slow; wait");
  expect((await run("until test -s slow; do sleep 0.05; done; echo quick")).value).toBe("quick");
  await vi.advanceTimersByTimeAsync(29_000);
  expect((await slow).error).toMatch(/timed out after 30s.*stuck/);
  vi.useRealTimers();
  await ended(pidsIn("slow"));
});

test.each(["sleep 300", "sleep 300 >/dev/null 2>&1"])("%s & is not left behind", async (job) => {
  expect((await run(`${job} & echo $! >left; echo ok`)).value).toBe("ok");
  await ended(pidsIn("left"));
});

function inNode(script) {
  const jiti = createRequire(import.meta.url).resolve("jiti");
  const code = `const { command } = require(${JSON.stringify(jiti)}).createJiti(process.cwd(), { alias: JSON.parse(process.argv[3]) })(process.argv[1]);
    command(process.argv[2]).read({ now: 0, signal: new AbortController().signal });`;
  const here = (path) => join(import.meta.dirname, path);
  const core = "../../../core/src";
  const alias = {
    "@watch/core/internal": here(`${core}/internal.ts`),
    "@watch/core": here(`${core}/index.ts`),
  };
  return spawn(process.execPath, ["-e", code, here("command.ts"), script, JSON.stringify(alias)], {
    cwd: dir,
  });
}

test("an idle launcher lets Node exit, and ends with it", async () => {
  expect(await once(inNode("echo $PPID >idle"), "exit")).toEqual([0, null]);
  await ended(pidsIn("idle"));
});

test("a running poll ends when Node is killed", async () => {
  const node = inNode("sleep 300 & echo $PPID $$ $! >killed; wait");
  const pids = await eventually(() => pidsIn("killed"));
  expect(pids.filter(running)).toHaveLength(3);
  node.kill("SIGKILL");
  await ended(pids);
});

test("the source hides credentials, and an empty command is refused", () => {
  expect(command("curl https://me:pw@example.com").source).toBe("curl https://***@example.com");
  expect(() => command(" ")).toThrow(/empty/);
});
