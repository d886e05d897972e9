import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { eventually } from "../test/eventually.ts";
import { type Consumer, consumer } from "./consumer.ts";
import { ENTRY_POINTS } from "./repository.ts";

const PURE = ENTRY_POINTS.filter((name) => !/\/node$|^@watch\/fleet/.test(name));

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

let app: Consumer;
beforeAll(async () => {
  app = consumer();
  const { agent, core, probe, ping, measure, runtime, testing } = inject("packed").tarballs;
  await app.run("npm", "install", agent, core, probe, ping, measure, runtime, testing);
  app.copy("page.js");
});

/** Keeps every export, so that nothing passes by being shaken out. A Node built-in fails the build. */
async function bundle(entries: string[], more = "") {
  const contents =
    entries.map((name, index) => `export * as entry${index} from "${name}";`).join("\n") + more;
  const { outputFiles, warnings } = await build({
    stdin: { contents, resolveDir: app.dir },
    bundle: true,
    format: "esm",
    platform: "browser",
    write: false,
    logLevel: "silent",
  });
  expect(warnings).toEqual([]);
  return outputFiles[0].text;
}

test("the pure entry points bundle for a browser, and one that needs Node does not", async () => {
  expect(await bundle(PURE)).toContain("function defineWatch");
  await expect(bundle(["@watch/runtime/node"])).rejects.toThrow(/Could not resolve "node:/);
});

describe.skipIf(!executablePath)("in Chromium (skipped where it is not on PATH)", () => {
  async function open() {
    const script = await bundle(PURE, 'import "./page.js";');
    const site = { state: "BUILDING", polls: 0, hooks: [], errors: [] };
    const server = createServer(async (request, response) => {
      const send = (type, body) => response.setHeader("content-type", `${type}; charset=utf-8`).end(body);
      if (request.url === "/page.js") return send("text/javascript", script);
      if (request.url === "/hook") site.hooks.push(await json(request));
      if (request.url !== "/deploy")
        return send("text/html", '<body><script type="module" src="/page.js"></script>');
      site.polls += 1;
      return send("application/json", JSON.stringify({ state: site.state }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");

    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    page.on("pageerror", (error) => site.errors.push(error.message));
    await page.goto(`http://127.0.0.1:${server.address().port}/`, { timeout: 120_000 });
    expect(site.errors).toEqual([]);
    return { page, site };
  }

  test("a watch polls, wakes for a change, pings its sinks and measures itself", async () => {
    const { page, site } = await open();
    expect(await page.evaluate("[typeof process, typeof Buffer]")).toEqual(["undefined", "undefined"]);
    await page.evaluate("start()");
    await eventually(() => expect(site.polls).toBeGreaterThan(1));
    expect(site.hooks).toEqual([]);

    site.state = "ERROR";
    await eventually(() => expect(JSON.stringify(site.hooks)).toContain("Take over?"));
    await eventually(async () => expect(await page.innerText("body")).toContain("Take over?"));
    expect(await page.evaluate("finish()")).toMatch(/trust/i);
    expect(site.errors).toEqual([]);
  });

  test("the simulator runs, and a ledger is written and read", async () => {
    const { page, site } = await open();
    expect(await page.evaluate("simulateChange()")).toContain("BUILDING → ERROR");
    expect(await page.evaluate('keepLedger("Warming the cache does not help.")')).toContain(
      "Warming the cache",
    );
    expect(site.errors).toEqual([]);
  });
});
