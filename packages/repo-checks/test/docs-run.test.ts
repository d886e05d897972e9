/**
 * Runs the `sh` blocks of each page, in order, in one bash and one fresh project that has the built `watchctl`,
 * `@watch/*` and `vitest`. To run one page: npx vitest run packages/repo-checks/test/docs-run -t guides/probes
 *
 * In a page:
 * - A command must exit 0, unless a comment at its end says otherwise: `# exits 1`.
 * - A `ts` or `json` block, or an `sh` block that starts with `#!`, is written to a file if the sentence before it
 *   ends with the path in backticks and a colon.
 * - `watchctl run`, `listen`, `mcp`, `fleet worker`, `--serve`, and a command whose comment has "stays" or "Ctrl-C",
 *   must be alive and quiet on stderr after their first output, or two seconds. Then they are ended. A command that
 *   ends in `&` is held to the same, and stays until the page ends. Write `# exits 0` if one ends by itself.
 * - The page has a network of its own, with only loopback, so any port is free. Each example.com URL and each
 *   variable named `*_URL` leads to the test's site, which answers 200 to everything. Any other host is a failure.
 *   `DATABASE_URL` and `REDIS_URL` lead to real servers on their usual ports.
 * - Installs and this repository's own scripts are left to the tests that `ELSEWHERE` in docs-run.ts names.
 *
 * A page may have a stage file, which bash sources in the project first: stages/guides/probes.sh for
 * docs/guides/probes.md, stages/README.sh, stages/examples/chat-bot/README.sh. It can export variables, and use:
 *
 *   file PATH, script PATH   write standard input to a file, or to an executable bash script
 *   program NAME             the same, as a stand-in on the PATH (claude, sudo, gh and the like fail without one)
 *   serve PATH               the same, as what the site answers at that path
 *   site_on PORT             serve the site at 127.0.0.1:PORT too
 *   fill WORD VALUE          replace a placeholder, such as TOKEN, in the commands and files that follow
 *   before(), after()        define these to act around each command, whose text is $1. For a command that stays,
 *                            `after` runs while it is up
 *   example NAME             copy one of the examples to examples/NAME
 *   stays                    in `before`: treat this command as one that stays
 *   keep                     in a hook: leave this command running, as if in another terminal
 *   stop                     end every command that is still running
 *   printed REGEX            the latest command must print this; it waits if the command stays
 *   eventually COMMAND...    wait until a command succeeds
 *   $OUT, $ERR, $REQUESTS    files with the latest command's output, and with what the site was sent
 *   $SITE, $REPO             the site's URL, and this repository
 *
 *   before() { case $1 in *'pass end'*) fill TOKEN "$(grep -oP -m1 -- '--token \K\S+' "$OUT")" ;; esac; }
 */
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "vitest";
import { hasPostgres, hasRedis } from "../../fleet/test/servers.ts";
import { blocksOf, pages, root } from "./docs.ts";
import { canGoOffline, ELSEWHERE, needsOf, runPage } from "./docs-run.ts";

const stages = join(root, "packages/repo-checks/test/stages");
const stageOf = (page) => page.replace(/^docs\//, "").replace(/\.md$/, ".sh");
/** packaging/tutorial.test.ts runs the tutorial, against the tarball that it installs. */
const PAGES_RUN_ELSEWHERE = ["docs/tutorial.md"];
const runnable = [...new Set(blocksOf(pages, "sh").map(({ page }) => page))].filter(
  (page) => !PAGES_RUN_ELSEWHERE.includes(page),
);

describe.skipIf(!canGoOffline)("with unshare and ip", () => {
  test.for(runnable)("%s", async (page, { expect, skip }) => {
    const { postgres, redis } = needsOf(pages[page]);
    skip((postgres && !hasPostgres) || (redis && !hasRedis), "needs Postgres or Redis");
    const fault = await runPage(page, pages[page], join(stages, stageOf(page)));
    if (fault !== undefined) expect.fail(fault);
  });

  const sh = (code) => `\`\`\`sh\n${code}\n\`\`\`\n`;
  test.concurrent.for([
    ["a command that fails", sh("true\nwatchctl disarm nothing"), "", /planted.md:3: exited \d, not 0/],
    ["a failure in a pipe", sh("false | cat"), "", /exited 1, not 0/],
    ["a status that is not the one stated", sh("true # exits 1"), "", /exited 0, not 1/],
    ["an open quote", sh("echo 'a"), "", /exited 2/],
    ["an early exit", sh("exit 0\nfalse"), "", /Stopped at planted.md:2/],
    ["another host", sh("echo https://example.com.invalid/"), "", /names the host/],
    ["a program with no stand-in", sh("claude -p hello"), "", /no stand-in for claude/],
    ["a command that does not stay", sh("true # stays"), "", /did not stay/],
    ["one that complains", sh("(echo oh >&2; sleep 600) &"), "", /wrote to stderr\s+oh/],
    [
      "a named file that throws",
      `In \`a/b.ts\`:\n\n\`\`\`ts\nthrow new Error("oh");\n\`\`\`\n${sh("npx jiti a/b.ts")}`,
      "",
      /Error: oh/,
    ],
    ["a stage that fails", sh("true"), "before() { false; true; }", /the stage failed at: false/],
    [
      "output that the stage misses",
      sh("echo WORD"),
      "fill WORD a; after() { printed b; }",
      /did not print b\necho WORD\na/,
    ],
  ])("a planted page fails for %s", async ([, text, stage, fault], { expect, onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), "watch-stage-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "stage.sh"), stage);
    expect(await runPage("planted.md", text, join(folder, "stage.sh"))).toMatch(fault);
  });
});

test("each stage file has a page, and each test that runs a command elsewhere exists", ({ expect }) => {
  const files = readdirSync(stages, { recursive: true }).filter((name) => name.endsWith(".sh"));
  expect(files.filter((name) => !runnable.map(stageOf).includes(name))).toEqual([]);
  expect(ELSEWHERE.filter(([, path]) => !existsSync(join(root, path)))).toEqual([]);
});
