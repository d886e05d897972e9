import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { install, PLUGIN } from "./installed.ts";

const plugin = install();
const unbuilt = install({ built: false });
const read = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

describe("the manifests fit the host's documented schema", () => {
  const name = z
    .string()
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/)
    .max(64);
  const description = z.string().min(1).max(1024);
  const person = z.strictObject({ name: z.string() });
  const inPlugin = z.string().regex(/^"?\$\{CLAUDE_PLUGIN_ROOT\}\/bin\/watchctl\b/);

  test("the marketplace lists the plugin, which has the version of watchctl", () => {
    const manifest = z
      .strictObject({
        name,
        description,
        version: z.string(),
        author: person,
        license: z.string(),
        keywords: z.array(z.string()),
      })
      .parse(read(plugin.root, ".claude-plugin/plugin.json"));
    const entry = z.strictObject({ name, description, source: z.string().startsWith("./") });
    const { plugins } = z
      .strictObject({ name, description, owner: person, plugins: z.tuple([entry]) })
      .parse(read(PLUGIN, "../../.claude-plugin/marketplace.json"));
    expect(plugins[0].name).toBe(manifest.name);
    expect(read(PLUGIN, "../..", plugins[0].source, ".claude-plugin/plugin.json")).toEqual(manifest);
    expect(manifest.version).toBe(read(PLUGIN, "../cli/package.json").version);
  });

  test("the reminding hooks have no matcher, so they run however a session or a subagent starts", () => {
    const hook = z.strictObject({ type: z.literal("command"), command: inPlugin, timeout: z.number() });
    const always = z.tuple([z.strictObject({ hooks: z.tuple([hook]) })]);
    const PreToolUse = z.tuple([z.strictObject({ matcher: z.string(), hooks: z.tuple([hook]) })]);
    const waking = hook.extend({ asyncRewake: z.literal(true) });
    const Stop = z.tuple([z.strictObject({ hooks: z.tuple([hook, waking]) })]);
    const StopFailure = z.tuple([z.strictObject({ hooks: z.tuple([waking]) })]);
    const hooks = z.strictObject({
      SessionStart: always,
      SubagentStart: always,
      Stop,
      StopFailure,
      PreToolUse,
    });
    expect(
      z.strictObject({ description, hooks }).safeParse(read(plugin.root, "hooks/hooks.json")).error,
    ).toBeUndefined();
  });

  test("the MCP server is not allowed to run commands", () => {
    const watch = z.strictObject({ command: inPlugin, args: z.tuple([z.literal("mcp")]) });
    const schema = z.strictObject({ mcpServers: z.strictObject({ watch }) });
    expect(schema.safeParse(read(plugin.root, ".mcp.json")).error).toBeUndefined();
  });

  test.each(readdirSync(join(PLUGIN, "skills")))(
    "%s has its name and a description that is plain YAML",
    (skill) => {
      const text = readFileSync(join(plugin.root, "skills", skill, "SKILL.md"), "utf8");
      const [, given, about] = /^---\nname: (.*)\ndescription: (.*)\n---\n/.exec(text);
      expect(name.parse(given)).toBe(skill);
      expect(description.parse(about)).not.toMatch(/^\W|: | #|[<>]/);
    },
  );
});

describe("a built copy", () => {
  test("has no links", () => {
    const entries = readdirSync(plugin.root, { recursive: true, withFileTypes: true });
    expect(entries.filter((entry) => entry.isSymbolicLink())).toEqual([]);
  });

  test("runs a TypeScript runbook in a project with no packages", async () => {
    const server = createServer((_, response) => response.end('{"state": "READY"}')).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const project = plugin.project();
    project.write(
      "watches/deploy.watch.ts",
      `import "@watch/core"; import "@watch/measure"; import "@watch/ping"; import "@watch/ping/sinks";
      import "@watch/probe"; import "@watch/probe/patterns"; import "@watch/probe/formats"; import "@watch/runtime/node";
      import { http } from "@watch/probe/node";
      import { defineWatch } from "@watch/runtime";
      import { z } from "zod";
      const select = (body: unknown): string => z.object({ state: z.string() }).parse(body).state;
      export default defineWatch({ name: "deploy", checks: { deploy: http("http://127.0.0.1:${server.address().port}", { select }) } });`,
    );
    expect(await project.sh("watchctl run --once")).toMatchObject({ code: 0, stderr: "" });
    const { watches } = JSON.parse((await project.sh("watchctl status --json")).stdout);
    expect(watches).toMatchObject([{ name: "deploy", checks: [{ state: "READY" }] }]);
  });

  test("serves MCP with the command in its manifest, for the project that the host names", async () => {
    const { command, args } = read(plugin.root, ".mcp.json").mcpServers.watch;
    const client = new Client({ name: "test", version: "0" });
    const project = plugin.project();
    project.write("watches/deploy.watch.json", "{}");
    const started = { args, cwd: plugin.home, env: { CLAUDE_PROJECT_DIR: project.dir } };
    onTestFinished(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: command.replace(/\$\{\w+\}/, plugin.root), ...started }),
    );
    const { structuredContent } = await client.callTool({ name: "status", arguments: {} });
    expect(structuredContent.watches).toMatchObject([{ name: "deploy" }]);
  });
});

describe("a copy that was not built", () => {
  test("names the command to run, and its hook says so without failing", async () => {
    const project = unbuilt.project();
    expect(await project.sh("watchctl status")).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("npm run setup"),
    });
    expect(await project.hook()).toEqual({
      code: 0,
      stdout: expect.stringMatching(/^.*npm run setup.*\n$/),
      stderr: "",
    });
  });

  test("its hook does not fail when the project's watchctl does", async () => {
    const project = unbuilt.project();
    project.write("node_modules/.bin/watchctl", "#!/bin/sh\nexit 2\n", 0o755);
    const ran = await project.hook({ env: { CLAUDE_PROJECT_DIR: project.dir } });
    expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("`watchctl hook` failed") });
  });

  test("uses the project's own watchctl, from any folder in it", async () => {
    const project = unbuilt.project();
    project.write(".git/HEAD", "");
    project.write(
      "node_modules/.bin/watchctl",
      `#!/bin/sh\nexec node "${plugin.root}/dist/watchctl.js" "$@"\n`,
      0o755,
    );
    project.write("watches/deploy.watch.json", "{}");
    expect((await project.sh("cd watches; watchctl status")).stdout).toContain("deploy");
    expect((await project.hook({ env: { CLAUDE_PROJECT_DIR: project.dir } })).stdout).toContain("deploy");
  });
});
