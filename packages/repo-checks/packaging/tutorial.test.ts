import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { blocksOf } from "../test/docs.ts";
import { consumer } from "./consumer.ts";
import { ROOT } from "./repository.ts";

const PAGE = "docs/tutorial.md";
const PORT = /\b4180\b/g;
const ID = /\bapi-[a-z0-9]{8}-\d+/g;

/** What differs from one run to the next. */
const timeless = (output: string) =>
  output
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME")
    .replace(/opened .*? ago/g, "opened A WHILE ago")
    .replace(ID, "ID");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Leaves a script running until the test ends, and gives the first thing that it prints. */
async function leaveRunning(cwd: string, script: string) {
  const child = spawn("bash", ["-ec", script], { cwd, detached: true });
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid)));
  return String((await once(child.stdout, "readable")) && child.stdout.read());
}

/**
 * Follows the page as a reader would. A `ts` block is saved to the path that ends the sentence before it.
 * An `sh` block must succeed, and print the `text` block that follows it. With none, `watchctl` must print nothing.
 */
test("the tutorial works, step by step, from the tarball", async () => {
  const page = readFileSync(join(ROOT, PAGE), "utf8").replace(PORT, await freePort());
  const blocks = blocksOf({ [PAGE]: page });
  const app = consumer();
  const tarball = inject("packed").tarballs.root;
  copyFileSync(tarball, join(app.dir, basename(tarball)));
  const realIds = new Map<string, string>();
  const compared = [];

  for (const [index, { kind, code, line, where }] of blocks.entries()) {
    const sentence = page
      .split("\n", line - 1)
      .join("\n")
      .trimEnd()
      .split("\n\n")
      .at(-1);
    if (kind === "ts") app.write(/`([^`]+)`:$/.exec(sentence)[1], code);
    if (kind !== "sh") continue;

    const script = `exec 2>&1\n${code.replace(ID, (id) => realIds.get(id))}`;
    const output = sentence.includes("second terminal")
      ? await leaveRunning(app.dir, script)
      : await app.run("bash", "-ec", script);
    const shown = blocks[index + 1]?.kind === "text" ? blocks[index + 1] : undefined;
    if (shown || code.includes("npx watchctl"))
      expect(timeless(output), where).toBe(timeless(shown?.code ?? ""));
    if (code.includes("node --test")) expect(output, where).toMatch(/\bpass [1-9]/);
    for (const [at, id] of (shown?.code.match(ID) ?? []).entries()) realIds.set(id, output.match(ID)[at]);
    if (shown) compared.push(shown);
  }
  expect(compared).toEqual(blocks.filter(({ kind }) => kind === "text"));

  // The page says that the test fails without the approval.
  const runbook = "watches/api.watch.ts";
  app.write(runbook, app.read(runbook).replace("approval: true,", ""));
  expect((await app.attempt("node", "--test", "watches/api.test.mjs")).stdout).toContain("ERR_ASSERTION");
});
