import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { orThrow } from "@watch/core";
import { armWatch, defineWatch } from "@watch/runtime";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { relay } from "./relay.ts";
import { hasPostgres, hasRedis, PASSWORD, startPostgres, startRedis } from "./servers.ts";

async function redisServer(...settings) {
  const server = await startRedis(...settings);
  onTestFinished(server.remove);
  return server;
}

describe.skipIf(!hasPostgres || !hasRedis)("setups (skipped without Postgres and Redis)", () => {
  let postgres;
  let schemas = 0;
  beforeAll(async () => {
    postgres = await startPostgres(["fsync=off"]);
  });
  afterAll(() => postgres.remove());

  const as = (role) => postgres.url.replace("//watch", `//${role}`);
  function open(url = postgres.url, schema = `setup_${schemas++}`) {
    const store = postgresStore({ url, schema });
    onTestFinished(() => store.close());
    return store;
  }
  async function start(store, redis) {
    const seen = { polls: 0, errors: [] };
    const runbook = defineWatch({ name: "a", every: "100ms", checks: { a: () => ++seen.polls > 0 } });
    const onError = ({ message }) => seen.errors.push(message);
    const started = await startWorker({ store, runbooks: [runbook], redis, onError });
    if (started.isErr()) return { refusal: started.error.message };
    onTestFinished(started.value.stop);
    const runs = async () => {
      orThrow(await armWatch(runbook, { store }));
      await eventually(() => expect(seen.polls, seen.errors.join()).toBeGreaterThan(0));
    };
    return { runs, ...started.value };
  }

  test("a URL may carry options of its own", async () => {
    await (await start(open(`${postgres.url}?options=-c%20statement_timeout%3D60000`))).runs();
  });

  test("a URL may give its host as a parameter, as for a socket", async () => {
    const { port } = new URL(postgres.url);
    await (await start(open(`postgres://watch:${PASSWORD}@/postgres?host=127.0.0.1&port=${port}`))).runs();
  });

  test("a role without CREATE is told so, and can use a schema that was made for it", async () => {
    await postgres.query("CREATE ROLE tenant LOGIN; CREATE SCHEMA given AUTHORIZATION tenant");
    expect((await start(open(as("tenant")))).refusal).toContain("needs CREATE on the database");
    await (await start(open(as("tenant"), "given"), (await redisServer()).url)).runs();
  });

  test("a role that cannot migrate runs a worker, once another has set up", async () => {
    await (await start(open(postgres.url, "shared"))).stop();
    await postgres.query(`CREATE ROLE app LOGIN;
      GRANT USAGE ON SCHEMA shared TO app;
      GRANT USAGE, CREATE ON SCHEMA shared_queue TO app;
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA shared, shared_queue TO app;
      GRANT USAGE ON ALL SEQUENCES IN SCHEMA shared_queue TO app`);
    await (await start(open(as("app"), "shared"))).runs();
  });

  test("where transactions are serializable by default, starts and commits may still coincide", async () => {
    await postgres.query(
      "CREATE ROLE exact SUPERUSER LOGIN; ALTER ROLE exact SET default_transaction_isolation = serializable",
    );
    const stores = Array.from({ length: 6 }, () => open(as("exact"), "exact"));
    for (const connected of await Promise.all(stores.map((store) => store.connect()))) orThrow(connected);
    const commits = await Promise.all(
      stores.map((store, n) => store.commit("b", [{ document: "ledger.md", text: `${n}` }])),
    );
    expect(commits.map(({ outcome }) => outcome).sort()).toEqual(["committed", ...Array(5).fill("conflict")]);
    for (const worker of await Promise.all([start(stores[0]), start(stores[1])]))
      expect(worker.refusal).toBeUndefined();
  });

  test("behind a pooler that drops a session's options, the queue must be in Redis", async () => {
    const blank = (packet) =>
      Buffer.from(
        packet.toString("latin1").replace(/(?<=\0options\0)[^\0]*/, ({ length }) => " ".repeat(length)),
        "latin1",
      );
    const store = open(await relay(() => postgres.url, blank));
    expect((await start(store)).refusal).toContain("keep it in Redis");
    await (await start(store, (await redisServer()).url)).runs();
  });

  test("a Redis that will not do is refused at the start, with the reason", async () => {
    const { url } = await redisServer("--maxmemory-policy", "allkeys-lru");
    const store = open();
    for (const [redis, words] of [
      [url, "noeviction"],
      [url.replace("//", `//nobody:${PASSWORD}@`), "WRONGPASS"],
      [`${url}/99`, "out of range"],
      [`${url}/queue`, "is not one"],
    ]) {
      const { refusal } = await start(store, redis);
      expect(refusal).toContain(words);
      expect(refusal).not.toContain(PASSWORD);
    }
  });

  test("a worker follows Redis's address from a demoted primary to its successor", async () => {
    const [old, next] = [await redisServer(), await redisServer()];
    let primary = old;
    const worker = await start(open(), await relay(() => primary.url));
    primary = next;
    const admin = new Redis(old.url);
    await admin.replicaof("127.0.0.1", new URL(next.url).port).finally(() => admin.disconnect());
    await worker.runs();
  });

  test("a process whose worker is stopped while Redis is away can end", async () => {
    const redis = await redisServer();
    const script = `
      import { postgresStore, startWorker } from "@watch/fleet";
      const store = postgresStore({ url: process.env.URL, schema: "ending" });
      const away = new AbortController();
      const options = { store, runbooks: [], redis: process.env.REDIS, signal: away.signal };
      const worker = (await startWorker({ ...options, onError: () => away.abort() }))._unsafeUnwrap();
      console.log("started");
      await worker.done;
      await store.close();
      console.log("stopped");`;
    const ran = promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      cwd: import.meta.dirname,
      env: { URL: postgres.url, REDIS: redis.url },
    });
    onTestFinished(() => void ran.child.kill("SIGKILL"));
    ran.child.stdout.once("data", redis.stop);
    expect((await ran).stdout).toBe("started\nstopped\n");
  });
});
