import { checkStore } from "@watch/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { postgresStore } from "../src/postgres.ts";
import { DATABASE } from "../src/store/postgres-store.ts";
import { freePort, hasPostgres, PASSWORD, startPostgres } from "./servers.ts";

describe.skipIf(!hasPostgres)("the Postgres store (skipped without Postgres)", () => {
  let server;
  const opened = [];
  let schemas = 0;
  const open = (schema = `test_${schemas++}`, lease = "20s") => {
    opened.push(postgresStore({ url: server.url, schema, lease, connections: 2 }));
    return opened.at(-1);
  };
  const reopen = (store) => open(store[DATABASE].name);
  const killOwner = async (store, watch) => {
    const doomed = open(store[DATABASE].name, "1s");
    const { epoch } = await doomed.claim(watch, { signOfLife: () => undefined, changed() {} });
    await doomed.close();
    return epoch;
  };
  beforeAll(async () => {
    server = await startPostgres(["fsync=off", "max_connections=200"]);
  });
  afterAll(async () => {
    await Promise.allSettled(opened.map((store) => store.close()));
    await server.remove();
  });

  for (const { name, run } of checkStore({ create: () => open(), reopen, killOwner })) test(name, run);

  test("many processes can migrate at once", async () => {
    const results = await Promise.all(Array.from({ length: 8 }, () => open("crowded").connect()));
    expect(results.filter((result) => result.isErr())).toEqual([]);
  });
});

test("a database that cannot be reached is a clear error, with no password in it", async () => {
  const port = await freePort();
  const error = (
    await postgresStore({ url: `postgres://watch:${PASSWORD}@127.0.0.1:${port}/db` }).connect()
  )._unsafeUnwrapErr();
  expect(error.message).toContain(`Cannot use the database at 127.0.0.1:${port}/db`);
  expect(error.message).not.toContain(PASSWORD);
});

test.each(["/", "?", "#"])("a password with an unescaped %s is refused, and not shown", (mark) => {
  const open = () => postgresStore({ url: `postgres://watch:123${mark}${PASSWORD}@127.0.0.1/db` });
  expect(open).toThrow("special character escaped");
  expect(open).not.toThrow(PASSWORD);
});
