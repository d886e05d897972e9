import { toReading } from "@watch/core";
import { defineWatch, startWatch, tick } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { virtualClock } from "@watch/testing";

/**
 * Runs a real watch over the file store in `dir`, on a virtual clock that ends `endedAgo` minutes ago.
 * Each step is a state and how many minutes it lasts. For `null` the watch is not running.
 */
export async function live(dir, name, steps, { endedAgo = 0, ...definition } = {}) {
  await toReading("");
  const minutes = steps.reduce((sum, [, length]) => sum + length, endedAgo);
  const clock = virtualClock(Date.now() - minutes * 60_000);
  let state;
  let watch;
  const runbook = defineWatch({
    name,
    every: "10m",
    heartbeat: "12h",
    checks: { state: () => state },
    ...definition,
  });
  const stop = async () => {
    await Promise.all([watch?.stop(), clock.advance(0)]);
    watch = undefined;
  };
  for (const [next, length] of steps) {
    state = next;
    if (next === null) await stop();
    else watch ??= (await startWatch(runbook, { store: fileStore(dir), clock, onWake() {} }))._unsafeUnwrap();
    await clock.advance(`${length}m`);
  }
  await stop();
  // Handed to cron, a watch stays alive with no process left running.
  if (endedAgo === 0) (await tick(runbook, { store: fileStore(dir), clock, onWake() {} }))._unsafeUnwrap();
}

/** A deploy that fails, flaps and asks for help through a sink that may be down. */
export function troubledDeploy(
  dir,
  { failure = "ERROR", rule = "Do not roll back while a migration runs.", send = () => {} } = {},
) {
  const steps = [
    ["READY", 330],
    ["BUILDING", 130],
    ["READY", 250],
    [null, 90],
    ["READY", 260],
    ["BUILDING", 120],
  ];
  const flaps = [
    [failure, 10],
    ["BUILDING", 10],
    [failure, 10],
    ["BUILDING", 10],
    [failure, 10],
    ["BUILDING", 10],
  ];
  return live(dir, "deploy", [...steps, ...flaps, [failure, 200]], {
    standing: [
      { class: "trap", key: "cache-warm", text: "Warming the cache does not fix cold starts." },
      { class: "prohibition", key: "no-rollback", text: rule, forbids: ["rollback"] },
    ],
    sinks: [{ name: "chat", send }],
    act({ board: { state }, ping }) {
      if (state.value === failure)
        ping({
          key: "failed",
          ask: "The deploy is failing. Take over?",
          options: ["yes", "no"],
          evidence: [state],
        });
    },
  });
}
