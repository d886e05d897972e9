import { execFileSync } from "node:child_process";
import { inspect } from "node:util";
import { orThrow } from "@watch/core";
import { armWatch, defineWatch, readStatus } from "@watch/runtime";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { DATABASE } from "../src/store/postgres-store.ts";
import { scheduleIn } from "../src/store/schedule.ts";
import { freePort, hasPostgres, hasRedis, PASSWORD, startPostgres, startRedis } from "./servers.ts";

describe.skipIf(!hasPostgres || !hasRedis)("outages (skipped without Postgres and Redis)", () => {
  const servers = {};
  let schemas = 0;
  beforeAll(async () => {
    [servers.Postgres, servers.Redis] = await Promise.all([startPostgres(["fsync=off"]), startRedis()]);
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.remove())));

  function fleet(options) {
    const schema = `outage_${schemas++}`;
    const store = postgresStore({ url: servers.Postgres.url, schema });
    onTestFinished(() => store.close());
    const world = { state: "UP" };
    const [wakes, errors] = [[], []];
    const runbooks = ["a", "b"].map((name) =>
      defineWatch({ name, every: "100ms", checks: { state: () => world.state } }),
    );
    const listeners = { onWake: (wake) => wakes.push(wake), onError: (error) => errors.push(error) };
    const start = async (more) => {
      const started = await startWorker({ store, runbooks, ...listeners, ...options, ...more });
      if (started.isOk()) onTestFinished(started.value.stop);
      return started;
    };
    const passed = (name) =>
      eventually(async () => expect(orThrow(await readStatus(name, { store })).lastPass).not.toBeNull());
    return { schema, store, world, wakes, errors, runbooks, start, passed };
  }

  test.each([
    ["Postgres", "Postgres"],
    ["Postgres", "Redis"],
    ["Redis", "Redis"],
  ])("%s is waited for with nothing lost, with the queue in %s", async (away, queue) => {
    const redis = queue === "Redis" ? servers.Redis.url : undefined;
    const { store, world, wakes, errors, runbooks, start, passed } = fleet({ redis, shift: "300ms" });
    await armWatch(runbooks[0], { store });
    orThrow(await start());
    await passed("a");

    await servers[away].stop();
    world.state = "DOWN";
    await eventually(() => expect(errors).not.toEqual([])).finally(servers[away].start);
    await eventually(async () => orThrow(await armWatch(runbooks[1], { store })));
    await passed("b");
    await eventually(() =>
      expect(wakes.filter(({ event }) => event === "change")).toMatchObject([
        { watch: "a", changes: [{ to: "DOWN" }] },
      ]),
    );
    expect(inspect(errors, { depth: null })).not.toContain(PASSWORD);
  });

  test("a job that is deleted from the queue comes back", async () => {
    const { schema, store, runbooks, start, passed } = fleet();
    // Its one place is taken by the first watch, so the second's job waits.
    const busy = orThrow(await start({ concurrency: 1 }));
    await armWatch(runbooks[0], { store });
    await passed("a");
    await armWatch(runbooks[1], { store });
    const remove = `DELETE FROM ${schema}_queue.job WHERE id LIKE 'b@%'`;
    await eventually(async () => expect((await servers.Postgres.query(remove)).rowCount).toBe(1));
    await busy.stop();
    orThrow(await start());
    await passed("b");
  });

  test("a former owner cannot put off a watch", async () => {
    const { store, runbooks } = fleet();
    const schedule = scheduleIn(store[DATABASE]);
    const due = () => schedule.takeDue({ names: ["a"], templates: [], ahead: 0, againAfter: 0, limit: 1 });
    await armWatch(runbooks[0], { store });
    const [stale] = await due();
    await (await store.claim("a", { signOfLife() {}, changed() {} })).release();
    await schedule.setDue(stale, null);
    expect(await due()).toMatchObject([{ name: "a" }]);
  });

  test("a Redis that cannot be reached, or a URL that is none, is an error with no password in it", async () => {
    const port = await freePort();
    for (const [redis, words] of [
      [`redis://:${PASSWORD}@127.0.0.1:${port}`, "Cannot use Redis"],
      [`redis://127.0.0.1:${port}/${PASSWORD}@127.0.0.1`, "is not one"],
    ]) {
      const error = (await fleet({ redis }).start())._unsafeUnwrapErr();
      expect(error.message).toContain(words);
      expect(inspect(error)).not.toContain(PASSWORD);
    }
  });

  test("`tick` runs on the built `@watch/fleet/postgres`, which loads no queue", () => {
    const script = `
      import { createRequire } from "node:module";
      import { postgresStore } from "@watch/fleet/postgres";
      import { defineWatch, tick } from "@watch/runtime";
      const store = postgresStore({ url: process.env.URL, schema: "ticked" });
      const runbook = defineWatch({ name: "a", checks: { state: () => process.env.STATE } });
      const { wakes } = (await tick(runbook, { store, trigger: true }))._unsafeUnwrap();
      const loaded = Object.keys(createRequire(import.meta.url).cache).join();
      const drivers = ["pg", "bullmq", "ioredis"].filter((name) => loaded.includes("/node_modules/" + name + "/"));
      console.log(JSON.stringify({ wakes, drivers }));`;
    const tickWith = (STATE) =>
      JSON.parse(
        execFileSync(process.execPath, ["--input-type=module", "-e", script], {
          cwd: import.meta.dirname,
          env: { URL: servers.Postgres.url, STATE },
        }),
      );
    tickWith("UP");
    expect(tickWith("DOWN")).toMatchObject({
      wakes: [{ changes: [{ from: "UP", to: "DOWN" }] }],
      drivers: ["pg"],
    });
  });
});
