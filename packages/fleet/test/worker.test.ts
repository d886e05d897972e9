import { orThrow } from "@watch/core";
import { addInstance, armWatch, defineTemplate, defineWatch, disarmWatch, readStatus } from "@watch/runtime";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { hasPostgres, hasRedis, startPostgres, startRedis } from "./servers.ts";

describe.skipIf(!hasPostgres || !hasRedis)("workers (skipped without Postgres and Redis)", () => {
  let postgres;
  let redis;
  let schemas = 0;
  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(["fsync=off"]), startRedis()]);
  });
  afterAll(() => Promise.all([postgres.remove(), redis.remove()]));

  function fleet() {
    const schema = `fleet_${schemas++}`;
    const open = () => {
      const store = postgresStore({ url: postgres.url, schema, connections: 3 });
      onTestFinished(() => store.close());
      return store;
    };
    const [wakes, errors] = [[], []];
    const worker = async (runbooks, options) => {
      const listeners = { onWake: (wake) => wakes.push(wake), onError: (error) => errors.push(error) };
      const running = orThrow(await startWorker({ store: open(), runbooks, ...listeners, ...options }));
      onTestFinished(running.stop);
      return running;
    };
    const store = open();
    const polled = (name) =>
      eventually(async () => expect(orThrow(await readStatus(name, { store })).lastPass).not.toBeNull());
    return { store, wakes, errors, worker, polled };
  }

  test.each(["Postgres", "Redis"])(
    "instances are added and removed while the fleet runs, with its queue in %s",
    async (backend) => {
      const { store, wakes, errors, worker, polled } = fleet();
      const world = { a: "UP", b: "UP" };
      const watch = ({ host }, name) =>
        defineWatch({ name, every: "100ms", checks: { state: () => world[host] } });
      const site = defineTemplate({ name: "site", params: z.object({ host: z.string() }), watch });
      const options = { redis: backend === "Redis" ? redis.url : undefined, shift: "500ms" };
      await Promise.all([worker([site], options), worker([site], options)]);

      for (const host of ["a", "b"])
        await polled(orThrow(await addInstance(site, host, { host }, { store })));
      world.a = "DOWN";
      await eventually(() => expect(wakes).toMatchObject([{ watch: "site.a", changes: [{ to: "DOWN" }] }]));
      await disarmWatch("site.a", { store });
      Object.assign(world, { b: "DOWN" });
      await eventually(() =>
        expect(wakes.filter(({ event }) => event === "change").map((wake) => wake.watch)).toEqual([
          "site.a",
          "site.b",
        ]),
      );
      expect(errors).toEqual([]);
    },
  );

  test("a worker leaves a watch whose runbook it lacks, and one that always throws delays no other", async () => {
    const { store, wakes, worker, polled } = fleet();
    const broken = defineWatch({ name: "broken", act: () => Promise.reject(new Error("always")) });
    const [mine, theirs] = ["mine", "theirs"].map((name) =>
      defineWatch({ name, checks: { a: () => 1 }, act() {} }),
    );
    for (const runbook of [broken, mine, theirs]) await armWatch(runbook, { store });
    await worker([broken, mine]);
    await polled("mine");
    expect(wakes.map(({ watch }) => watch)).not.toContain("theirs");
    await worker([theirs]);
    await polled("theirs");
  });

  test("a stop lets a running pass finish, so the next worker does not repeat it", async () => {
    const { store, wakes, worker } = fleet();
    let finish;
    const slow = defineWatch({
      name: "slow",
      checks: { a: () => 1 },
      act: () => new Promise((resolve) => (finish = resolve)),
    });
    await armWatch(slow, { store });
    const first = await worker([slow]);
    await eventually(() => expect(finish).toBeDefined());
    const stopped = first.stop();
    finish();
    await stopped;
    expect(orThrow(await readStatus("slow", { store }))).toMatchObject({
      pendingWake: null,
      wakes: wakes.length,
    });
  });
});
