import { orThrow, WatchError } from "@watch/core";
import { moveWatch } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import type { Command } from "commander";
import { type Database, openDatabase, urlIn } from "../operations/database.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("move")
    .description(
      "Move a watch that is not running out of --store, with its ledger, register and open asks. The copy left behind is disarmed.",
    )
    .argument("<name>", "the watch")
    .requiredOption("--to <store>", "postgres:ENV_VAR or files")
    .addHelpText(
      "after",
      example(
        "watchctl move deploy --to postgres:DATABASE_URL",
        "watchctl move deploy --store postgres:DATABASE_URL --to files",
      ),
    )
    .action(move);
}

const urlOf = (database: Database | undefined) => database && urlIn(database.variable, "database");

async function move(name: string, flags: SharedFlags & { to: string }): Promise<void> {
  const { dir, store: from } = openProject(flags);
  const database = flags.to === "files" ? undefined : await openDatabase(flags.to, "--to");
  try {
    if (urlOf(database) === urlOf(flags.database))
      throw new WatchError(
        "exists",
        "--to is the store that it would leave. Say where it is now with --store.",
      );
    const { documents } = orThrow(await moveWatch(name, { from, to: database ?? fileStore(dir) }));
    await show(
      flags,
      { moved: name, to: flags.to, documents },
      () => `Moved ${name}. From now on, use --store ${flags.to}.`,
    );
  } finally {
    await database?.close();
  }
}
