import { setTimeout as sleep } from "node:timers/promises";
import { orThrow, WatchError } from "@watch/core";
import { hideSecrets, MINUTE, oneLine, SECOND, toWatchError } from "@watch/core/internal";
import { onceEvery } from "@watch/runtime/internal";
import type { Command } from "commander";
import { urlIn, withoutFleet } from "../operations/database.ts";
import { openProject } from "../operations/project.ts";
import { runbookCache } from "../operations/runbooks.ts";
import { example, type SharedFlags, variableFor, wholeNumber } from "../terminal/flags.ts";
import { warn } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleRouter } from "../terminal/trouble.ts";
import { maxLineOption, type WakeFlags, wakePrinter } from "../terminal/wakes.ts";

const LOOK_EVERY = SECOND;
const EXAMPLE = example("watchctl fleet worker --store postgres:DATABASE_URL");

interface Flags extends SharedFlags, WakeFlags {
  redis?: string;
  concurrency?: number;
}

export function declare(program: Command): void {
  program
    .command("fleet")
    .description("Share the watches in a database among workers.")
    .addHelpText("after", EXAMPLE)
    .command("worker")
    .summary("run armed watches, beside other workers")
    .description(
      "Run the armed watches whose runbooks or templates are in watches/. Stdout gets one line for each wake. SIGTERM drains it.",
    )
    .option(
      "--redis <variable>",
      "keep the queue in the Redis whose URL is in this variable",
      variableFor("--redis", "REDIS_URL"),
    )
    .option("--concurrency <n>", "the most watches in hand at once (default: 2000)", wholeNumber)
    .addOption(maxLineOption())
    .addHelpText("after", EXAMPLE)
    .action(work);
}

async function work(flags: Flags): Promise<void> {
  const { database: store, concurrency } = flags;
  if (!store) throw new WatchError("usage", "Workers share a database. Add --store postgres:ENV_VAR.");
  const redis = flags.redis === undefined ? undefined : urlIn(flags.redis, "Redis server");
  const project = openProject(flags);
  const stopping = interruption();
  const { signal } = stopping;
  const { startWorker } = await import("@watch/fleet").catch(withoutFleet);

  const onError = throttledWarner();
  const { follow, followInstances, onEvent } = troubleRouter();
  const { runbooks, refresh } = runbookCache(project, {
    adapt: (loaded) => ("instance" in loaded ? followInstances(loaded) : follow(loaded)),
    onError,
  });
  await refresh();
  if (runbooks.length === 0) warn(`Waiting for a runbook in ${project.dir}/watches.`);

  const onWake = wakePrinter(flags, stopping);
  const worker = orThrow(
    await startWorker({
      host: project.host,
      store,
      runbooks,
      redis,
      concurrency,
      signal,
      onWake,
      onEvent,
      onError,
    }),
  );
  while (await sleep(LOOK_EVERY, true, { signal }).catch(() => false))
    await refresh().catch((thrown) => onError(toWatchError(thrown)));
  await worker.done;
}

/** Shows each error once a minute at most. A store that is down counts as one error, however many watches meet it. */
function throttledWarner(): (error: WatchError, watch?: string) => void {
  const isDue = onceEvery(MINUTE);
  return ({ code, message }, watch) => {
    const outage = code === "store-failed";
    const text = oneLine(hideSecrets(outage || watch === undefined ? message : `${watch}: ${message}`), 1000);
    if (isDue(outage ? code : text)) warn(text);
  };
}
