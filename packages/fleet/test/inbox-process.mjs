// On the built packages: the owner of a watch with an inbox, or one who pushes to it. It is killed where it is told to be.
import { appendFileSync } from "node:fs";
import { orThrow } from "@watch/core";
import { defineWatch, inbox, pushEvent, startWatch } from "@watch/runtime";

const { url, events, dieAt, torn } = JSON.parse(process.argv[2]);
const fleet = url && (await import(events ? "@watch/fleet/postgres" : "@watch/fleet"));
const real = url
  ? fleet.postgresStore({ url, lease: "3s" })
  : (await import("@watch/runtime/node")).fileStore(process.cwd());
const die = () => process.kill(process.pid, "SIGKILL");

if (events) {
  let doomed = false;
  // It dies with the event stored and not acknowledged, and if `torn`, before the watch is told.
  const commit = async (watch, writes) => {
    const committed = await real.commit(watch, doomed && torn ? writes.slice(0, 1) : writes);
    return doomed && committed.outcome === "committed" ? die() : committed;
  };
  const store = { ...real, commit };
  for (const n of events) {
    doomed = n === dieAt;
    let pushed;
    do pushed = await pushEvent("bot", "hooks", { n }, { id: `event-${n}`, store });
    while (pushed.isErr() && pushed.error.code === "contended");
    orThrow(pushed);
  }
  process.exit(0);
}

const runbook = defineWatch({
  name: "bot",
  every: "1h",
  bounds: { budget: 1000 },
  checks: { hooks: inbox() },
});
const options = {
  store: real,
  onWake({ id, changes }) {
    const got = changes.flatMap(({ added }) => added.map((item) => JSON.parse(item).n));
    appendFileSync("wakes", `${JSON.stringify([id, got])}\n`);
    if (got.includes(dieAt)) die();
  },
};
orThrow(await (url ? fleet.startWorker({ ...options, runbooks: [runbook] }) : startWatch(runbook, options)));
setInterval(() => undefined, 60_000);
