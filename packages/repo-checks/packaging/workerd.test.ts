import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { eventually } from "../test/eventually.ts";
import { type Consumer, consumer } from "./consumer.ts";
import { openSite } from "./site.ts";

/** The last that runs on Node 20. With workerd it takes 165 MB, so only this test installs it. */
const MINIFLARE = "miniflare@4.20260426.0";
const SECRET = "a secret for this test only";

let app: Consumer;
beforeAll(async () => {
  app = consumer();
  await app.run("npm", "install", "--ignore-scripts", MINIFLARE);
  app.copy("worker.mjs");
});

/** Bundles the Worker from the copy that was packed, and runs it with no Node compatibility. */
async function deploy(folder: string, conditions: string[]) {
  const outdir = join(app.dir, folder);
  await build({
    entryPoints: [join(app.dir, "worker.mjs")],
    nodePaths: [join(inject("packed").built, "node_modules")],
    outdir,
    bundle: true,
    format: "esm",
    conditions,
    loader: { ".wasm": "copy" },
    logLevel: "silent",
  });
  const site = await openSite();
  const logs = [];
  const { Miniflare } = createRequire(join(app.dir, "package.json"))("miniflare");
  const options = {
    cf: false,
    telemetry: { enabled: false },
    host: "127.0.0.1",
    compatibilityDate: "2026-04-01",
    modulesRoot: outdir,
    modules: readdirSync(outdir)
      .sort()
      .map((file) => ({
        type: file.endsWith(".wasm") ? "CompiledWasm" : "ESModule",
        path: join(outdir, file),
      })),
    durableObjects: { WATCH: { className: "Watch", useSQLite: true } },
    durableObjectsPersist: `${outdir}-storage`,
    bindings: {
      STATUS_URL: `${site.url}/status`,
      HOOK_URL: `${site.url}/hook`,
      PUSH_TOKEN: SECRET,
      WATCH_ANSWER_URL: "http://localhost/watch",
      WATCH_ANSWER_SECRET: SECRET,
    },
    handleStructuredLogs: ({ message }) => void logs.push(message),
  };
  let miniflare = new Miniflare(options);
  onTestFinished(() => miniflare.dispose());
  return {
    site,
    logs,
    request: async (url: string, init?: RequestInit) => {
      const response = await miniflare.dispatchFetch(url, init);
      return { status: response.status, text: await response.text() };
    },
    async restart() {
      await miniflare.dispose();
      miniflare = new Miniflare(options);
      await miniflare.ready;
    },
  };
}

test("a Durable Object polls by its alarm, asks about a pushed event, and acts on the answer after a restart", async () => {
  const { site, logs, request, restart } = await deploy("worker", ["workerd"]);
  await request("http://localhost/watch");
  await eventually(() => expect(site.polls).toBeGreaterThan(2));
  expect(site.hooks).toEqual([]);

  const push = (token: string) =>
    request("http://localhost/watch?inbox=deploy/alerts", {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        "idempotency-key": "1",
      },
      body: JSON.stringify({ alert: "Checkout is failing" }),
    });
  expect(await push("wrong")).toMatchObject({ status: 401 });
  expect(await push(SECRET)).toMatchObject({ status: 202 });
  await eventually(() => expect(site.hooks).toHaveLength(1));
  const [ask] = site.hooks;
  expect(ask.text).toContain("Checkout is failing");

  await restart();
  expect((await request(ask.answerUrl)).text).toContain("Roll back?");
  expect(await request(ask.answerUrl, { method: "POST", body: "option=0&name=ann" })).toMatchObject({
    status: 200,
  });
  await eventually(() => expect(logs).toContain("ann chose to roll back"));

  const { polls } = site;
  await eventually(() => expect(site.polls).toBeGreaterThan(polls));
  expect(logs.filter((line) => line.includes("chose"))).toHaveLength(1);
});

test("bundled without the workerd condition, the watch refuses to start and names it", async () => {
  const { site, logs, request } = await deploy("no-condition", []);
  await request("http://localhost/watch");
  await eventually(() => expect(logs.join()).toContain('bundle with the "workerd" export condition'));
  expect(site.polls).toBe(0);
});
