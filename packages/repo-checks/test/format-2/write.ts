/**
 * Writes the format 2 fixtures with the built packages. For a new format, copy this folder.
 *
 *     npm run build && npx jiti packages/repo-checks/test/format-2/write.ts
 */
import { ok } from "node:assert";
import { linesOf, orThrow } from "@watch/core";
import { loadLedger, pushEvent, readStatus, tick } from "@watch/runtime";
import { markFollowed } from "@watch/runtime/internal";
import { virtualClock } from "@watch/testing";
import { writeFixtures } from "../stored/write.ts";
import { HOSTS, LAST, LONG_PAGE, lastSeen, minute, runbookOf } from "./world.ts";

/** Lives through an hour, is killed in a burst of pings, and gives what this version then reads back. */
async function play(open) {
  const clock = virtualClock(minute(0));
  const store = open(clock);
  const options = { store, clock, host: { runAction: async () => "" } };
  const sent = [];
  const world = { web: "UP", page: "All is well.", pods: ["web-1", "web-2"], ran: [] };
  world.send = ({ key }) => sent.push(key);
  const site = runbookOf(world);
  const at = async (n, changes = {}, more = {}) => {
    await clock.jumpTo(minute(n));
    Object.assign(world, { act: undefined }, changes);
    return tick(site, { ...options, ...more });
  };
  const report = (pass, key) =>
    orThrow(pass.ping({ key, report: "It is down.", evidence: [pass.board.web] }));

  orThrow(await at(0));
  await markFollowed("site", () => ({ place: "0123456789abcdef", agent: "agent" }), options);
  // Outages of a minute teach the gate to wait before it tells of the next.
  for (const n of [10, 20, 30, 40]) {
    orThrow(await at(n, { web: "DOWN" }));
    orThrow(await at(n + 1, { web: "UP" }));
  }
  orThrow(await at(50, { pods: ["web-1"], act: (pass) => report(pass, "disk") }));
  orThrow(await pushEvent(site, "alerts", { alert: "handled" }, { id: "alert-1", ...options }));
  orThrow(
    await at(51, {
      pods: lastSeen().pods,
      async act(pass) {
        pass.resolve("disk");
        await pass.intervene({ action: "rollback" });
      },
    }),
  );

  // The burst goes out while the pass for a pushed event runs. Nothing is stored once the fifth send has begun.
  const killing = new AbortController();
  let begin: () => void;
  const passHasBegun = new Promise<void>((resolve) => {
    begin = resolve;
  });
  world.send = async ({ key }) => {
    await passHasBegun;
    if (key === HOSTS[4]) killing.abort();
    killing.signal.throwIfAborted();
    sent.push(key);
  };
  const unlessKilled = (write) => (killing.signal.aborted ? Promise.reject(killing.signal.reason) : write());
  const dying = {
    ...store,
    append: (...args) => unlessKilled(() => store.append(...args)),
    commit: (...args) => unlessKilled(() => store.commit(...args)),
  };
  async function act(pass) {
    world.act = () => new Promise(() => begin());
    for (const key of HOSTS) report(pass, key);
    orThrow(await pushEvent(site, "alerts", { alert: "waiting" }, { id: "alert-2", ...options }));
  }
  await at(LAST, { page: LONG_PAGE, act }, { store: dying, signal: killing.signal });
  ok(killing.signal.aborted);

  return {
    sent,
    documents: await store.list("site"),
    status: orThrow(await readStatus("site", options)),
    lines: linesOf(orThrow(await loadLedger("site", { store }))),
  };
}

await writeFixtures("format-2", play);
