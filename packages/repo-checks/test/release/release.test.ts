import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nodeHost } from "@watch/runtime/node";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { commandLineLosses, jsonLosses, toolLosses } from "./pages.ts";
import { hasRelease, NEEDS_RELEASE, ROOT, releasedFile, runTests, unpack, useTodays } from "./release.ts";
import { configIn, typeLosses } from "./types.ts";

const remove = (dir) => rmSync(dir, { recursive: true });

/** Makes each replacement wherever it fits. */
const editing = (edits) => (text) => edits.reduce((edited, [from, to]) => edited.replace(from, to), text);

describe.skipIf(!hasRelease)(`the first release ${NEEDS_RELEASE}`, () => {
  describe("its examples", () => {
    let dir;
    beforeAll(() => {
      dir = unpack("examples", "tsconfig.json", "tsconfig.base.json");
      useTodays(dir, "examples/chat-bot/node_modules");
    });
    afterAll(() => remove(dir));

    /** With no `paths`, an import of `@watch/*` gives the built declarations. */
    function compilerErrors(edit = (text) => text) {
      const { options: strict, fileNames } = configIn(dir);
      expect(fileNames.length).toBeGreaterThan(15);
      const options = { ...strict, paths: undefined, typeRoots: [join(dir, "node_modules/@types")] };
      const host = ts.createCompilerHost(options);
      host.readFile = (file) =>
        file.includes("/dist/") ? edit(ts.sys.readFile(file)) : ts.sys.readFile(file);
      return ts.formatDiagnostics(ts.getPreEmitDiagnostics(ts.createProgram(fileNames, options, host)), host);
    }

    test("compile", () => expect(compilerErrors()).toBe(""));
    test("do not compile once an option is renamed", () =>
      expect(compilerErrors(editing([[/\bconditions\?:/g, "tests?:"]]))).toContain(
        "deploy.watch.ts(22,7): error",
      ));

    test("pass their tests, and one that must fail is noticed", async () => {
      const lost =
        'import { gone } from "@watch/core"; import { test } from "vitest"; test("lost", () => gone());';
      writeFileSync(join(dir, "examples/agent-loop/lost.test.ts"), lost);
      const { passed, failed } = await runTests(dir);
      expect(failed).toEqual({ lost: expect.stringContaining("is not a function") });
      expect(passed).toBe(38);
    });
  });

  describe("its types", () => {
    let dir;
    beforeAll(() => {
      dir = unpack("packages", "tsconfig.json", "tsconfig.base.json");
    });
    afterAll(() => remove(dir));

    test("are all still offered", () => expect(typeLosses(dir)).toEqual([]));

    test("each kind of loss is noticed", () => {
      const edits = [
        [/(export \{.*) drain,?/, "$1", "drain is gone from @watch/ping"],
        [/(function retryRefused\(pings: \w+), now: \w+/, "$1", "retryRefused takes fewer arguments"],
        ["fileStore(dir?:", "fileStore(dir:", "fileStore needs more arguments"],
        ["maxBackoff?: Duration;", "", "Bounds.maxBackoff is gone"],
        ["dryStop?: number;", "dryStop: number;", "Bounds.dryStop is required"],
        ["strict?: boolean;", "strict?: true;", "strict has lost false"],
        [" quietStreak: number;", " quietStreak?: number;", "quietStreak may be missing"],
      ];
      const losses = typeLosses(dir, editing(edits)).join("\n");
      for (const [, , loss] of edits) expect(losses).toContain(loss);
    });
  });

  describe.each([
    [
      "commands, arguments and flags",
      "cli.md",
      commandLineLosses,
      [
        ["## disarm", "## stop", "disarm is gone"],
        ["`--zone <", "`--tz <", "until: --zone <"],
        ["`--json`", "`--json <style>`", "--json is gone"],
        ["| `[command...]`", "| `<command...>` | x |\n| `<more>`", "intervene: <more> is required"],
        ["(default: 2s)", "(default: 5s)", "has another default"],
        [/(`--sort` .*) \|/, "$1 (required) |", "arm: --sort is required"],
        [/(`--method <method>` .*) \|/, "$1 (one of `GET`) |", "has fewer choices"],
        [/(`--body <text>` .*) \|/, "$1 (not with `--sort`) |", "excludes `--sort`"],
      ],
    ],
    [
      "MCP tools and their fields",
      "api/mcp-tools.md",
      // This field takes any JSON, as it did. The release spelt that out as a schema.
      (before, after) => toolLosses(before.replace('$ref="#/$defs/__schema0")\n', "any)\n"), after),
      [
        ["## measure", "## count", "measure.input is gone"],
        ["    budget?:", "    most?:", "preflight.input.bounds.budget is gone"],
        ["  every?: string", "  every: string", "preflight.input.every is required"],
        ["  heartbeat?: string", "  heartbeat?: number", "heartbeat was string, and is number"],
        ["  runbook: string", "  runbook?: string", "arm.output.runbook may be missing"],
      ],
    ],
    [
      "JSON fields",
      "api/json-output.md",
      jsonLosses,
      [
        ["{armed, ", "{", "--force: armed"],
        ["check, from, ", "check, ", "--ack: changes.[].from"],
        ["findings: []", "findings: {}", "findings.[]"],
      ],
    ],
  ])("its %s", (_, page, lossesOf, edits) => {
    const losses = (edit) =>
      lossesOf(releasedFile(`docs/${page}`), edit(readFileSync(join(ROOT, "docs/reference", page), "utf8")));
    test("are all still there", () => expect(losses((text) => text)).toEqual([]));
    test.each(edits)("a change of %s is noticed", (from, to, loss) =>
      expect(losses(editing([[from, to]])).join("\n")).toContain(loss),
    );
  });

  // The whole set takes minutes, and some of it expects results that the upgrade page lists as corrected.
  test("a quick part of its command line's tests passes, with their exit statuses", async () => {
    const dir = unpack("packages/cli/test", "docs", "README.md");
    onTestFinished(() => remove(dir));
    useTodays(dir, "packages/cli/bin");
    expect(await runTests(dir, "/first-watch.test", "/intervene.test", "/modes.test")).toEqual({
      passed: 46,
      failed: {},
    });
  });
});

test("a tick command runs with only the context that the first release gave it", async () => {
  const logged = [];
  const context = { signal: new AbortController().signal, log: async (text) => void logged.push(text) };
  const result = JSON.stringify({ type: "result", total_cost_usd: 1 });
  await nodeHost(ROOT).runTick(`cat; echo '${result}'`, { id: "wake-1" }, context);
  expect(logged).toEqual([`{"id":"wake-1"}\n${result}\n`]);
});
