import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { processFleet } from "./processes.ts";
import { hasPostgres, PASSWORD, startPostgres } from "./servers.ts";

/** `CHAOS_WATCHES=1000` runs the full form, with the default lease, and prints its figures. */
const full = process.env.CHAOS_WATCHES !== undefined;
const watches = Number(process.env.CHAOS_WATCHES ?? 24);
/** The lease is long enough that a busy machine costs no worker its watches, as only a signal should. */
const pace = full
  ? { every: "2s" }
  : { every: "300ms", lease: "10s", shift: "1h", concurrency: watches / 2 + 4 };

test.skipIf(!hasPostgres)(
  "worker processes outlast a kill, a pause, a restart of Postgres and a SIGTERM (skipped without Postgres)",
  async () => {
    const postgres = await startPostgres(full ? [] : ["fsync=off"]);
    onTestFinished(postgres.remove);
    const fleet = await processFleet(watches, { url: postgres.url, ...pace });
    onTestFinished(fleet.remove);
    const workers = await Promise.all([fleet.worker(), fleet.worker(), fleet.worker()]);
    await fleet.until("resumed", () => true);
    await fleet.told("calm");

    const heldBy = ({ pid }) => {
      const latest = new Map(fleet.events("claimed").map((claim) => [claim.watch, claim.pid]));
      return new Set([...latest.keys()].filter((watch) => latest.get(watch) === pid));
    };
    const busiest = () => workers.sort((a, b) => heldBy(a).size - heldBy(b).size).pop();
    /** Signals a worker in the midst of the passes that a change begins, and waits for its successors. */
    const strike = async (worker, signal, state) => {
      fleet.become(state);
      await fleet.until("intervened", (event) => event.state === state && event.pid === worker.pid, 1);
      const [held, struckAt] = [heldBy(worker), Date.now()];
      worker.kill(signal);
      const taken = ({ watch, pid, at }) => held.has(watch) && pid !== worker.pid && at >= struckAt;
      const resumedIn = (await fleet.until("resumed", taken, held.size)) - struckAt;
      await fleet.told(state);
      return { held: held.size, resumedIn };
    };

    const killed = await strike(busiest(), "SIGKILL", "killed");
    workers.push(await fleet.worker());

    const sleeper = busiest();
    const paused = await strike(sleeper, "SIGSTOP", "paused");
    fleet.become("woken");
    sleeper.kill("SIGCONT");
    workers.push(sleeper);
    await fleet.until("fenced", ({ pid }) => pid === sleeper.pid, 1);
    await fleet.told("woken");

    fleet.become("restarting");
    await fleet.until("intervened", ({ state }) => state === "restarting", 1);
    const stoppedAt = Date.now();
    await postgres.stop();
    await fleet.until("error", ({ code, at }) => code === "store-failed" && at >= stoppedAt, 1);
    // This is the length of the outage, and nothing waits on it.
    await sleep(full ? 5000 : 2000);
    await postgres.start();
    const backAt = Date.now();
    const toldAfterRestart = (await fleet.told("restarting")) - backAt;

    const leaver = busiest();
    const exited = once(leaver, "exit");
    const drained = await strike(leaver, "SIGTERM", "drained");
    expect(await exited).toEqual([0, null]);
    expect(workers.map(({ exitCode }) => exitCode)).toEqual([null, null]);

    const interventions = fleet.events("intervened").map(({ watch, state }) => `${watch} ${state}`);
    const claimedAt = new Map(
      fleet.events("claimed").map(({ watch, epoch, at }) => [`${watch} ${epoch}`, at]),
    );
    const commits = fleet.events("committed");
    const stale = commits.filter(
      ({ watch, epoch, sentAt }) => sentAt > claimedAt.get(`${watch} ${epoch + 1}`),
    );
    const fenced = fleet.events("fenced").filter(({ pid }) => pid === sleeper.pid).length;
    const counts = { interventions: interventions.length, commits: commits.length, fenced };
    if (full) console.log({ killed, paused, drained, toldAfterRestart, ...counts });

    expect(new Set(interventions).size).toBe(interventions.length);
    expect(interventions.filter((line) => line.endsWith(" drained"))).toHaveLength(watches);
    expect(stale).toEqual([]);
    expect(JSON.stringify(fleet.events("error"))).not.toContain(PASSWORD);
  },
);
