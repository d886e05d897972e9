import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { orThrow, toReading } from "@watch/core";
import { each, fromFunction } from "@watch/probe";
import { command, http, log } from "@watch/probe/node";
import { defineWatch, disarmWatch, sendPing, startWatch, tick } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { virtualClock } from "@watch/testing";
import { openProject, requireRunbook } from "../src/operations/project.ts";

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

const evidence = [{ subject: "error rate", value: "4.2%", source: "the load balancer" }];

export const ASK = {
  title: "The new release is failing some checkouts",
  ask: "The error rate has been 4.2% since the release reached the canary. What should happen to it?",
  stakes: "Customers on the canary cannot pay, and the release holds a fix that billing needs by tonight.",
  options: [
    "Roll back now, and tell billing that their fix will have to wait for the next release",
    "Hold it on the canary while someone looks, though a few customers will fail to pay",
    "Turn off the new payment form with its feature flag, and let the rest of the release go on",
    "Carry on to every region, because the errors come from the payment provider",
  ],
  expiresIn: "2h",
};

export const LONG_RULE = `Never touch the primary${", not even for a moment".repeat(20)}, until the audit ends.`;

/** Arms a watch as an operator would, so that the page can find its runbook. */
export async function asking(app, name) {
  await app.ctl("arm", name, "--probe", "echo canary");
  const opened = openProject({ dir: app.dir });
  const runbook = await requireRunbook(opened, name);
  return {
    async ask(draft, { minutesAgo = 0 } = {}) {
      const clock = virtualClock(Date.now() - minutesAgo * 60_000);
      return orThrow(await sendPing(runbook, { evidence, ...draft }, { ...opened, clock })).id;
    },
    disarm: async () => orThrow(await disarmWatch(name, opened)),
  };
}

/** A watch for each kind of news. Each is polled, the world changes, and each is polled again. */
export async function busy(app) {
  let later = false;
  const server = createServer((_, response) => response.writeHead(later ? 503 : 200).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  app.write("exit", "0");
  app.write("app.log", "started\n");
  const turns = (from, to) => () => (later ? to : from);
  const pods = () => [
    { name: "web-1", phase: "Running" },
    { name: "web-2", phase: later ? "Crashed" : "Running" },
  ];
  const fail = (words) => () => Promise.reject(new Error(words));
  const fine = () => "fine";
  const rule = (text, at) => ({ class: "prohibition", key: `rule-${at}`, text });
  const runbooks = Object.entries({
    site: {
      checks: {
        home: http(`http://127.0.0.1:${server.address().port}/`, {
          healthy: (_, { status }) => status === 200,
        }),
      },
    },
    backup: { checks: { job: command(`exit $(cat ${join(app.dir, "exit")})`) } },
    errors: { checks: { log: log(join(app.dir, "app.log")) } },
    manifest: { checks: { text: turns(`${"word ".repeat(40)}alpha`, `${"word ".repeat(40)}omega`) } },
    cluster: { checks: { cpu: fine, memory: fine, network: fine, disk: turns("fine", "full") } },
    pods: {
      checks: { pods: each(fromFunction(pods), { key: (pod) => pod.name, select: (pod) => pod.phase }) },
    },
    database: {
      act: ({ ping }) =>
        void ping({ key: "replica", report: "The replica has stopped.", severity: "critical", evidence }),
    },
    mailer: { act: fail("SMTP refused the login.") },
    rules: {
      standing: [...Array.from({ length: 34 }, (_, at) => `Never restart shard ${at}.`), LONG_RULE].map(rule),
    },
    worker: {
      standing: [{ ...rule("Never roll back.", 0), forbids: ["rollback"] }],
      actions: {
        restart: { run() {} },
        flush: { run: fail("The cache is locked.") },
        rollback: { run() {} },
      },
      async act(pass) {
        if (later) return pass.resolve("stuck");
        pass.ping({ key: "stuck", report: "The queue is stuck.", evidence });
        for (const action of ["restart", "flush", "rollback"]) await pass.intervene({ action });
      },
    },
  }).map(([name, definition]) =>
    defineWatch({ name, every: "5m", checks: { state: turns("busy", "idle") }, act() {}, ...definition }),
  );
  const tickAll = async (minutesAgo) => {
    for (const runbook of runbooks)
      await tick(runbook, {
        store: fileStore(app.dir),
        clock: virtualClock(Date.now() - minutesAgo * 60_000),
      });
  };
  await tickAll(12);
  later = true;
  app.write("exit", "1");
  appendFileSync(join(app.dir, "app.log"), "FATAL out of memory\n");
  await tickAll(3);
  server.close();

  const flaps = Array.from({ length: 26 }, (_, at) => [at % 2 ? "DOWN" : "UP", 1]);
  await live(app.dir, "flapper", [["UP", 60.5], ["DOWN", 1], ...flaps], { every: "1m" });
}
