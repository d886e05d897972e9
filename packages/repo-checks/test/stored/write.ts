import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { postgresStore } from "@watch/fleet/postgres";
import { kvStore } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { startPostgres } from "../../../fleet/test/servers.ts";
import { keyValueOver } from "./key-value.ts";

// A store notes which process owns a watch. The fixtures name no real one.
os.hostname = () => "example";
syncBuiltinESMExports();
Object.defineProperty(process, "pid", { value: 1 });

/**
 * Writes the fixtures of one format. `play` lives through the same story on each store, and gives what it then reads
 * back. `more` may save other files.
 */
export async function writeFixtures(format: string, play, more?) {
  const fixtures = fileURLToPath(new URL(`../fixtures/${format}`, import.meta.url));
  if (existsSync(fixtures))
    throw new Error(
      `${fixtures} exists. A released format's fixtures are never rewritten. If it is not released, delete them first.`,
    );
  const save = (name, text) => writeFileSync(join(fixtures, name), text);
  const saveJson = (name, value) => save(name, `${JSON.stringify(value, null, 1)}\n`);

  const dir = mkdtempSync(join(os.tmpdir(), "watch-format-"));
  const postgres = await startPostgres(["fsync=off", "timezone=UTC"]);
  const database = postgresStore({ url: postgres.url });
  try {
    const values = {};
    const seen = await play((clock) => kvStore(keyValueOver(values), { clock }));
    deepStrictEqual(await play(() => fileStore(dir)), seen);
    deepStrictEqual(await play(() => database), seen);

    mkdirSync(fixtures, { recursive: true });
    save(".gitattributes", "* -text\n");
    saveJson("seen.json", seen);
    saveJson("key-value.json", values);
    cpSync(join(dir, ".kit/watch"), join(fixtures, "files"), { recursive: true });
    // Under its own name it would hide the whole folder from git.
    renameSync(join(fixtures, "files/.gitignore"), join(fixtures, "files/gitignore"));
    const dump = execFileSync("pg_dump", ["--no-owner", "--no-privileges", postgres.url], {
      encoding: "utf8",
    });
    // An older psql does not know \restrict.
    save("postgres.sql", dump.replace(/^(\\(un)?restrict |-- Dumped ).*\n/gm, ""));
    await more?.({ dir, database, fixtures, saveJson });
  } finally {
    await database.close();
    await postgres.remove();
    rmSync(dir, { recursive: true, force: true });
  }
}
