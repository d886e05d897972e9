import { once } from "node:events";
import { orThrow } from "@watch/core";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { postgresStore } from "../src/index.ts";
import { relay } from "./relay.ts";
import { hasPostgres, startPostgres } from "./servers.ts";

describe.skipIf(!hasPostgres)("time limits (skipped without Postgres)", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres(["fsync=off"]);
  });
  afterAll(() => postgres.remove());
  afterEach(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });

  const stopClock = () => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  function open(url, options) {
    const store = postgresStore({ url, ...options });
    onTestFinished(() => store.close());
    return store;
  }

  /** Connects to a database that says nothing for so many seconds. */
  async function connectAfter(seconds, query) {
    const resume = (packet) => {
      vi.advanceTimersByTime(seconds * 1000);
      return packet;
    };
    const store = open((await relay(() => postgres.url, resume)) + query);
    stopClock();
    return store.connect();
  }

  test.each([
    [35, ""],
    [100, "?connect_timeout=120"],
    [9999, "?connect_timeout=0"],
    [9999, "?connect_timeout=-1"],
    [9999, "?connect_timeout=99999999"],
  ])("a database that resumes in %d s is waited for, given '%s'", async (seconds, query) => {
    expect((await connectAfter(seconds, query)).error).toBeUndefined();
  });

  test.each([
    [41, "", undefined],
    [3, "?connect_timeout=2", "100"],
    [3, "", "2"],
  ])(
    "a silence of %d s is too long, given '%s' and PGCONNECT_TIMEOUT=%s",
    async (seconds, query, variable) => {
      vi.stubEnv("PGCONNECT_TIMEOUT", variable);
      expect((await connectAfter(seconds, query)).error.message).toContain("raise connect_timeout");
    },
  );

  test("a connect_timeout that is no number is warned of, and the default holds", async () => {
    const warned = once(process, "warning");
    orThrow(await connectAfter(35, "?connect_timeout=2s"));
    expect((await warned)[0].message).toContain("number of seconds");
  });

  test("the wait for a free connection has a limit and a message of its own", async () => {
    const store = open(`${postgres.url}?connect_timeout=10&query_timeout=999999`, { connections: 1 });
    orThrow(await store.connect());
    const locker = new pg.Client(postgres.url);
    await locker.connect();
    await locker.query("BEGIN; LOCK watch.documents");

    stopClock();
    const [blocked, early] = [store.list(), store.list().catch(({ message }) => message)];
    await vi.advanceTimersByTimeAsync(10_000);
    const late = store.list();
    await vi.advanceTimersByTimeAsync(31_000);
    await locker.end();
    expect(await early).toMatch(/^A query was not sent.*Raise the store's "connections"/);
    expect(await Promise.all([blocked, late])).toEqual([[], []]);
  });
});
