import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { postgresStore } from "@watch/fleet/postgres";
import { kvStore } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasPostgres, startPostgres } from "../../../fleet/test/servers.ts";
import { keyValueOver } from "./key-value.ts";

export function folder() {
  const dir = mkdtempSync(join(tmpdir(), "watch-format-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

export const inJson = (watch, document, change) => [
  watch,
  document,
  (text) => {
    const json = JSON.parse(text);
    change(json);
    return JSON.stringify(json);
  },
];
export const lose = (object, field, empty) => Object.assign(object, { [field]: empty });

/** The stored watches of one format. Each store holds a copy, so the fixtures are only ever read. */
export function fixturesOf(format: string) {
  const fixture = (name) => fileURLToPath(new URL(`../fixtures/${format}/${name}`, import.meta.url));
  const fixtureJson = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));

  function files() {
    const dir = folder();
    const root = join(dir, ".kit/watch");
    cpSync(fixture("files"), root, { recursive: true });
    renameSync(join(root, "gitignore"), join(root, ".gitignore"));
    return fileStore(dir);
  }
  const keyValue = (clock) => kvStore(keyValueOver(fixtureJson("key-value.json")), { clock });
  function restored(url) {
    const restore = ["-c", "DROP SCHEMA IF EXISTS watch CASCADE", "-f", fixture("postgres.sql")];
    execFileSync("psql", ["-X", "-v", "ON_ERROR_STOP=1", ...restore, url], { stdio: "pipe" });
    const store = postgresStore({ url });
    onTestFinished(() => store.close());
    return store;
  }

  return {
    fixture,
    fixtureJson,
    /** Declares the same tests for each store. They are given a function that opens it on a clock. */
    inEachStore(declare) {
      describe("in files", () => declare(files));
      describe("in a key-value store", () => declare(keyValue));
      describe.skipIf(!hasPostgres)("in Postgres (skipped without Postgres)", () => {
        let postgres;
        beforeAll(async () => {
          postgres = await startPostgres(["fsync=off"]);
        }, 120_000);
        afterAll(() => postgres?.remove(), 120_000);
        declare(() => restored(postgres.url));
      });
    },
    /** Each promise comes with a check of it, and a change to one document that the check must notice. */
    testLosses(promises, open) {
      test.each(promises)("a loss fails the check that %s", async (_, check, [watch, document, change]) => {
        const opened = open(keyValue);
        const { text, version } = await opened.store.load(watch, document);
        await opened.store.commit(watch, [{ document, text: change(text), version }]);
        await expect(check(opened)).rejects.toHaveProperty("name", "AssertionError");
      });
    },
  };
}
