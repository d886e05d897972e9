import { record } from "@watch/core";
import { workFor } from "../src/api/work-for.ts";
import {
  beginPass,
  defineWatch,
  editLedger,
  endPass,
  intervene,
  memoryStore,
  sendPing,
  startWatch,
  tick,
  triggerWatch,
} from "../src/index.ts";
import { never, rig } from "./rig.ts";

/** Every way of driving a pass. `handles` is who acts on a wake, and `runs` is what owns the watch. */
export const DRIVERS = {
  act: { handles: "act", runs: "process" },
  onWake: { handles: "onWake", runs: "process" },
  tickCmd: { handles: "tickCmd", runs: "process" },
  agent: { handles: "agent", runs: "process" },
  "act under tick": { handles: "act", runs: "tick" },
  "act on a worker": { handles: "act", runs: "worker" },
};

/**
 * A started watch whose every wake but the first goes to `handle`, by one of the drivers. The handler is
 * given the wake's `id`, `attempt` and `events`, the `state` of the check, and `intervene`, `ping` and `record`.
 */
export async function driven(driver, handle, definition = {}, options = {}) {
  const { handles, runs } = DRIVERS[driver];
  const svc = await rig({ timeout: "5m", ...definition }, { store: memoryStore(), ...options });
  const endings = [];
  const seen = [];
  let life;

  const call = ({ id, attempt, reasons }, state, methods) => {
    const events = reasons.map(({ event }) => event);
    if (events.includes("start")) return undefined;
    const pass = { id, attempt, events, state, ...methods };
    seen.push(pass);
    return handle(pass);
  };
  const fromOutside = (run) => ({
    intervene: async (...given) => (await intervene(self.runbook, ...given, run))._unsafeUnwrap(),
    ping: (draft) => sendPing(self.runbook, draft, run),
    record: (draft) => editLedger("svc", (ledger) => record(ledger, draft, svc.clock.now()), run),
  });
  const act = (pass) => {
    const { intervene, ping, record } = pass;
    return handles === "act" && call(pass, pass.board.svc?.value, { intervene, ping, record });
  };
  const handler =
    (run) =>
    (wake, { signal }) =>
      call(wake, wake.changes[0]?.to ?? svc.world.state, fromOutside({ ...run, signal }));

  /** An agent that throws has walked away, and its lease runs out. */
  async function agent(run, force) {
    const begun = await beginPass(self.runbook, { ...run, force });
    if (begun.isErr()) return void endings.push(begun.error.code);
    const { wake, board, token } = begun.value;
    try {
      if (wake) await call(wake, board.svc?.value, fromOutside({ ...run, token }));
    } catch {
      return;
    }
    endings.push(
      (await endPass(self.runbook, { token }, run)).match(
        () => "ended",
        ({ code }) => code,
      ),
    );
  }

  function optionsFor(run) {
    if (handles === "onWake") return { ...run, onWake: handler(run) };
    if (handles === "tickCmd")
      return { ...run, host: { runTick: (_, wake, context) => handler(run)(wake, context) } };
    if (handles === "agent")
      return { ...run, ack: true, onWake: () => void svc.clock.after(0, () => agent(run)) };
    return run;
  }

  /** Starts a process, with a store and a clock that stop working when it is killed. */
  async function launch() {
    const mine = { dead: false, claims: [] };
    const alive =
      (work) =>
      (...given) =>
        mine.dead ? never() : work(...given);
    const store = {
      ...svc.store,
      ...Object.fromEntries(["load", "commit", "append"].map((name) => [name, alive(svc.store[name])])),
      claim: alive(async (...given) => {
        const claim = await svc.store.claim(...given);
        if ("release" in claim) mine.claims.push(claim);
        return claim;
      }),
    };
    const clock = { now: svc.clock.now, after: (ms, fire) => svc.clock.after(ms, () => mine.dead || fire()) };
    const run = { ...svc.run, store, clock };
    life = Object.assign(mine, { run });
    if (runs === "process") return void (await startWatch(self.runbook, optionsFor(run)))._unsafeUnwrap();

    let cancel;
    const timing = { linger: 0, length: 60_000, drain: new AbortController().signal };
    mine.poke = async () => {
      if (mine.busy) return;
      cancel?.();
      mine.busy = true;
      const nextAt =
        runs === "tick"
          ? await tick(self.runbook, run).then((ticked) =>
              ticked.map(({ nextAt }) => Date.parse(nextAt)).unwrapOr(null),
            )
          : await workFor(self.runbook, run, timing).catch(() => null);
      mine.busy = false;
      if (nextAt) cancel = clock.after(nextAt - clock.now(), mine.poke);
    };
    void mine.poke();
  }

  const define = (more) =>
    defineWatch({
      name: "svc",
      every: "1m",
      timeout: "5m",
      checks: svc.runbook.checks,
      sinks: svc.runbook.sinks,
      ...definition,
      ...more,
      ...(handles === "tickCmd" && { tickCmd: "handle" }),
      act,
    });

  const self = {
    ...svc,
    runbook: define(),
    seen,
    endings,
    /** Lets time pass, after telling a driver with no process of its own that something has changed. */
    async advance(time = 0) {
      void life.poke?.();
      await svc.clock.advance(time);
    },
    async trigger() {
      await triggerWatch("svc", svc.run);
      await self.advance();
    },
    /** A successor takes over. The last process is `killed`, or else only paused, and may go on. */
    async takeOver({ killed, edit } = {}) {
      life.dead = killed === true;
      for (const claim of life.claims) await claim.release();
      if (edit) self.runbook = define(edit);
      await launch();
      const { lease } = JSON.parse(await svc.text("bookkeeping.json"));
      if (lease?.holder === "agent") void agent(life.run, true);
      await svc.clock.advance(0);
    },
  };
  await launch();
  await svc.clock.advance(0);
  return self;
}

/** A promise that the test settles. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
