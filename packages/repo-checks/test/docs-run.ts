import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { pipeline } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { startPostgres, startRedis } from "../../fleet/test/servers.ts";
import { blocksOf, root } from "./docs.ts";

/** Commands that are not run here, each with what does run it. */
export const ELSEWHERE: [RegExp, string][] = [
  [/^npm (test|run (setup|lint|format|build|test:packaging|test:bench))\b/, ".ci/run"],
  [/^(npm run build && )?npx vitest run (examples|packages)\//, ".ci/run"],
  [/^npm start$/, "examples/tour/test/tour.test.ts"],
  [/^npm start --prefix examples\/on-call-agent$/, "examples/on-call-agent/test/demo.test.ts"],
  [/^npm start --prefix examples\/operating-state$/, "examples/operating-state/test/demo.test.ts"],
  [/^npm run bench\b/, "packages/bench/smoke/tiny-run.test.ts"],
  [/^npm run evals\b/, "packages/bench/test/evals/evals.test.ts"],
  [/^(git clone|npm (install|i|pack)|pnpm (add|install|pack|-r))\b/, "packages/repo-checks/packaging"],
];

const STAYS = /\bwatchctl (run\b(?!.*--once)|listen\b|mcp\b|fleet worker\b|.*--serve\b)/s;
const NAMES_FILE = /`((?:\.?[\w-][\w.-]*\/|\.\/)*\.?[\w-][\w.-]*)`:\s*$/;
const SITE = "http://127.0.0.1";
const TYPES = { ".json": "application/json", ".html": "text/html", ".atom": "application/atom+xml" };
const OFFLINE = [
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
];

export const canGoOffline = spawnSync("unshare", [...OFFLINE, "true"]).status === 0;

const shellOf = (text: string) =>
  blocksOf({ text }, "sh")
    .map(({ code }) => code)
    .join("");
export const needsOf = (text: string) => ({
  postgres: /postgres:|DATABASE_URL/.test(shellOf(text)),
  redis: /redis:|REDIS_URL/.test(shellOf(text)),
});

/** Bash itself says where a command ends, so quotes, loops and here-documents may span lines. */
function* commandsIn(code: string) {
  let lines = [];
  for (const [n, line] of code.trimEnd().split("\n").entries()) {
    if (lines.length === 0 && /^\s*(#|$)/.test(line)) continue;
    const command = [...lines, line].join("\n");
    lines.push(line);
    if (line.endsWith("\\") || spawnSync("bash", ["-n", "-c", command]).stderr.length > 0) continue;
    yield { command, offset: n + 2 - lines.length };
    lines = [];
  }
  if (lines.length > 0) yield { command: lines.join("\n"), offset: 0 };
}

function expectationOf(command: string): [expected: string, command: string] {
  const bare = command.replace(/\s+# [^\n]*$/, "").trim();
  const status = command.match(/\s# [^\n]*\bexits (\d+)/i)?.[1];
  if (!bare.includes("watchctl") && ELSEWHERE.some(([pattern]) => pattern.test(bare)))
    return ["elsewhere", command];
  if (bare.endsWith("&")) return ["background", bare.slice(0, -1).trim()];
  const stays = (STAYS.test(bare) && !bare.includes("--help")) || /\s# .*(\bstays\b|Ctrl-C)/.test(command);
  return [status ?? (stays ? "stays" : "0"), command];
}

/** The page as calls of the functions in docs-run.sh. */
function stepsOf(page: string, text: string): string[][] {
  return blocksOf({ [page]: text }).flatMap(({ kind, code, line, where }) => {
    const path = text
      .split("\n", line - 1)
      .join("\n")
      .match(NAMES_FILE)?.[1];
    if (kind === "sh" && code.startsWith("#!"))
      return [path ? ["_write", where, path, code] : ["fail", `${where} is a script that names no file`]];
    if (kind === "sh")
      return [...commandsIn(code)].map(({ command, offset }) => [
        "_run",
        `${page}:${line + offset}`,
        ...expectationOf(command),
      ]);
    const isFile = ["ts", "json"].includes(kind) && /\.(m?ts|json)$/.test(path ?? "");
    return isFile ? [["_write", where, path, code]] : [];
  });
}

/** It serves the stage's files, and takes any message as a chat service would. */
const siteIn = (scratch: string) =>
  createHttpServer(async (request, response) => {
    const { pathname } = new URL(request.url, SITE);
    appendFileSync(join(scratch, "requests"), `${request.method} ${request.url} ${await textOf(request)}\n`);
    const result = pathname.endsWith("/getUpdates") ? [] : { message_id: 1 };
    const file = join(scratch, "site", pathname);
    const staged = await readFile(file, "utf8").catch(() => undefined);
    response.setHeader(
      "content-type",
      staged === undefined ? TYPES[".json"] : (TYPES[extname(file)] ?? "text/plain"),
    );
    response.end(staged ?? JSON.stringify({ ok: true, id: "1", result }));
  });

const bridgeTo = (url: string) =>
  createServer((near) => pipeline(near, connect(Number(new URL(url).port), "127.0.0.1"), near, () => {}));

function install(modules: string) {
  mkdirSync(join(modules, ".bin"), { recursive: true });
  const names = readdirSync(join(root, "node_modules")).filter((name) => !name.startsWith("."));
  for (const name of [...names, ".pnpm", ".bin/jiti", ".bin/tsc", ".bin/vitest"])
    symlinkSync(join(root, "node_modules", name), join(modules, name));
  symlinkSync(join(root, "packages/cli/bin/watchctl.cjs"), join(modules, ".bin/watchctl"));
}

/** Runs a page, and gives what went wrong, or nothing. Sockets in the scratch folder are its only way out. */
export async function runPage(page: string, text: string, stage: string): Promise<string | undefined> {
  const scratch = mkdtempSync(join(tmpdir(), "watch-docs-"));
  const [project, home] = [join(scratch, "project"), join(scratch, "home")];
  for (const folder of [project, home]) mkdirSync(folder);
  install(join(project, "node_modules"));
  writeFileSync(join(project, "package.json"), '{ "type": "module" }\n');
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  writeFileSync(
    join(scratch, "steps"),
    stepsOf(page, text)
      .map((step) => `${step.map(quote).join(" ")}\n`)
      .join(""),
  );

  const needs = needsOf(text);
  const postgres = needs.postgres ? await startPostgres() : undefined;
  const redis = needs.redis ? await startRedis() : undefined;
  const servers = [
    siteIn(scratch).listen(join(scratch, "site.sock")),
    postgres && bridgeTo(postgres.url).listen(join(scratch, "postgres.sock")),
    redis && bridgeTo(redis.url).listen(join(scratch, "redis.sock")),
  ];
  try {
    await postgres?.query("create database watch");
    const env = {
      ...Object.fromEntries((text.match(/\b[A-Z_]+_URL\b/g) ?? []).map((name) => [name, `${SITE}/${name}`])),
      TELEGRAM_URL: `${SITE}/bot1:secret?chat_id=1`,
      DATABASE_URL: postgres && "postgres://watch@127.0.0.1/watch",
      REDIS_URL: redis && "redis://127.0.0.1:6379",
      PATH: [join(scratch, "bin"), join(project, "node_modules/.bin"), process.env.PATH].join(":"),
      HOME: home,
      NO_COLOR: "1",
      npm_config_update_notifier: "false",
      REPO: root,
      REQUESTS: join(scratch, "requests"),
      SITE,
    };
    const player = join(root, "packages/repo-checks/test/docs-run.sh");
    const child = spawn("unshare", [...OFFLINE, "bash", player, scratch, stage], {
      cwd: project,
      env,
      stdio: ["ignore", "ignore", "pipe"],
      timeout: 200_000,
    });
    let said = "";
    child.stderr.on("data", (chunk) => (said += chunk));
    await once(child, "close");
    return existsSync(join(scratch, "finished")) ? undefined : said;
  } finally {
    for (const server of servers) server?.close();
    await Promise.all([postgres?.remove(), redis?.remove()]);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
