import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { eventually } from "../test/eventually.ts";
import { type Consumer, consumer } from "./consumer.ts";
import { ROOT } from "./repository.ts";

/** Only the copies that `.ci/install-runtimes` puts here are ever run, and never ones on the PATH. */
const BIN = join(ROOT, "node_modules/.cache/runtimes/node_modules/.bin");
const RUNTIMES = {
  Bun: [join(BIN, "bun"), "--no-install"],
  Deno: [join(BIN, "deno"), "run", "--allow-all", "--cached-only"],
};

/** No update check, no crash report, and no cache outside the project. */
const QUIET = [
  "DO_NOT_TRACK=1",
  "BUN_RUNTIME_TRANSPILER_CACHE_PATH=0",
  "DENO_NO_UPDATE_CHECK=1",
  "DENO_DIR=.deno",
];

const ROUTES = {
  "/": (_, reply) => reply.end("ok"),
  "/tagged": ({ headers }, reply) =>
    headers["if-none-match"] === '"1"'
      ? reply.writeHead(304).end()
      : reply.writeHead(200, { etag: '"1"', "content-type": "application/json" }).end('{"state":"READY"}'),
  "/moved": (_, reply) => reply.writeHead(302, { location: "/" }).end(),
  "/gzip": (_, reply) => reply.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("unpacked")),
  "/down": (_, reply) => reply.writeHead(503).end("down"),
  "/cut": (_, reply) => reply.writeHead(200, { "content-length": 99 }).write("part", () => reply.destroy()),
  "/never": () => {},
};

const failed = (why: RegExp) => ({ error: expect.stringMatching(why) });
const READINGS = {
  command: {
    output: { value: "hi", exit: 0 },
    late: { value: "one\ntwo", exit: 0 },
    large: { value: 200_000, exit: 0 },
    exit: { value: "out", exit: 3, stderr: "why" },
    missing: failed(/could not run/),
    endless: failed(/over the limit of 16 MiB/),
    slow: failed(/timed out/),
    afterwards: { value: "again", exit: 0 },
  },
  http: {
    json: { value: { state: "READY" }, status: 200 },
    unchanged: { value: { state: "READY" }, status: 200 },
    redirected: { value: "ok", status: 200 },
    compressed: { value: "unpacked", status: 200 },
    down: { value: "down", status: 503 },
    cut: failed(/No complete reply/),
    slow: failed(/timed out/),
    certificate: { value: 29, status: 200 },
    untrusted: failed(/not from a trusted issuer/),
  },
  file: { text: { value: "READY" } },
  log: { rotated: { value: ["ERROR before", "ERROR after"] }, missing: failed(/no-such\.log/) },
  function: { value: { value: { depth: 3 } }, thrown: failed(/No queue/) },
  each: { items: { value: { a: "a", b: "b" } } },
};

describe.for(Object.keys(RUNTIMES))("on %s (skipped without .ci/install-runtimes)", (runtime) => {
  describe.skipIf(!existsSync(RUNTIMES[runtime][0]))("the built packages", () => {
    let app: Consumer;
    const servers = [];

    beforeAll(() => {
      app = consumer();
      symlinkSync(join(inject("packed").built, "node_modules"), join(app.dir, "node_modules"));
      for (const fixture of ["probes.mjs", "stores.mjs", "sqlite-store.mjs", "holder.mjs"]) app.copy(fixture);
    });
    afterAll(() => {
      for (const server of servers) server.close().closeAllConnections();
    });

    /** A program that does not end by itself is a failure. */
    const run = async (...args: string[]) =>
      JSON.parse(
        await app.run(
          "timeout",
          "180",
          "env",
          ...QUIET,
          "NODE_EXTRA_CA_CERTS=trusted.pem",
          ...RUNTIMES[runtime],
          ...args,
        ),
      );

    /** Starts a program that holds something until it is killed. */
    function hold(what: string) {
      const child = spawn("env", [...QUIET, ...RUNTIMES[runtime], "holder.mjs", what], {
        cwd: app.dir,
        stdio: "inherit",
      });
      const exited = once(child, "exit");
      onTestFinished(() => void child.kill("SIGKILL"));
      return () => child.kill("SIGKILL") && exited;
    }

    async function site(certificate?: string) {
      const server = certificate ? createSecureServer(await selfSigned(certificate)) : createServer();
      servers.push(server.on("request", (request, reply) => ROUTES[request.url](request, reply)));
      await once(server.listen(0, "127.0.0.1"), "listening");
      return `${certificate ? "https" : "http"}://127.0.0.1:${server.address().port}`;
    }

    async function selfSigned(name: string) {
      const key = `-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${name}.key`;
      const uses = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
      await app.run(
        ...`openssl req -x509 ${key} ${uses} -subj /CN=${name} -days 30 -out ${name}.pem`.split(" "),
      );
      return { key: app.read(`${name}.key`), cert: app.read(`${name}.pem`) };
    }

    test("read the truth with every probe, or fail the poll and say why", async () => {
      const sites = [await site(), await site("trusted"), await site("untrusted")];
      expect(await run("probes.mjs", ...sites)).toEqual(READINGS);
    });

    test("leave no command running when they are killed", async () => {
      const kill = hold("command");
      await eventually(() => expect(app.read("command.pid")).toMatch(/^\d+\n/));
      const state = async () =>
        (await app.attempt("ps", "-o", "stat=", "-p", app.read("command.pid").trim())).stdout;
      expect(await state()).toMatch(/^[RSD]/);
      await kill();
      await eventually(async () => expect(await state()).toMatch(/^$|^Z/));
    });

    const stores = ["memory", "key-value", "sqlite", ...(runtime === "Deno" ? [] : ["files"])];
    test.for(stores)("run a watch and pass checkStore on the store: %s", async (store) => {
      const outcome = await run("stores.mjs", store);
      expect(outcome).toMatchObject({
        watch: ["BUILDING", "BUILDING", "ERROR", "ping failed", "ERROR"],
        broken: [],
      });
      expect(outcome.checked).toBeGreaterThan(0);
    });

    if (runtime === "Bun")
      test("keep a Node process from a watch on files, until they are killed", async () => {
        const kill = hold("watch");
        await eventually(() => expect(existsSync(join(app.dir, "claimed"))).toBe(true));
        expect(await app.run("node", "holder.mjs", "try")).toBe("owned\n");
        await kill();
        expect(await app.run("node", "holder.mjs", "try")).toBe("free\n");
      });

    if (runtime === "Deno")
      test("refuse the file store, and name the one to use", async () => {
        expect(await run("stores.mjs", "files")).toEqual({
          code: "no-file-locks",
          message: expect.stringContaining("Use kvStore"),
        });
      });
  });
});
