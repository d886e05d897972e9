import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod/mini";
import { loadHistory } from "../src/engine/ledger.ts";
import { memoryStore, tick } from "../src/index.ts";
import { fileStore } from "../src/node/file-store.ts";
import { rig } from "./rig.ts";

/** `disk.fault` is asked before each call to the file system, and gives the code to fail it with. */
const disk = vi.hoisted(() => ({ fault: undefined }));

vi.mock("node:fs", async (original) => {
  const real = await original();
  // No power is lost here, so flushing would only take time.
  const quick = {
    ...real,
    fsyncSync() {},
    writeFileSync: (file, data, options) => real.writeFileSync(file, data, { ...options, flush: false }),
  };
  const faulty =
    (name) =>
    (...given) => {
      const code = disk.fault?.(name, ...given);
      if (!code) return quick[name](...given);
      if (name === "writeFileSync" && code === "ENOSPC" && disk.tears?.())
        quick[name](given[0], given[1].slice(0, given[1].length / 2), given[2]);
      throw Object.assign(new Error(`${code}: ${name}`), { code });
    };
  const calls = Object.keys(real).filter(
    (name) => name.endsWith("Sync") && !/^(close|exists|realpath)/.test(name),
  );
  return { ...real, ...Object.fromEntries(calls.map((name) => [name, faulty(name)])) };
});

/** WATCH_FAULTS=all tries every call to the file system, and not a seeded sample. */
const SAMPLE = process.env.WATCH_FAULTS === "all" ? 1 : 0.02;
const WRITES = /^(write|append|rename|rm)/;

function onDisk() {
  Object.assign(disk, { fault: undefined, tears: () => true });
  const dir = fs.mkdtempSync(join(tmpdir(), "watch-faults-"));
  onTestFinished(() => {
    disk.fault = undefined;
    fs.rmSync(dir, { recursive: true, force: true });
  });
  return fileStore(dir);
}

/** A watch whose next change makes a busy pass. While `life.dead` is set, it can do nothing to the world. */
async function busy(store, life = {}) {
  const seen = { wakes: [], ran: [], outcomes: {}, chat: [], pager: [] };
  const effect = (list, value) => {
    if (life.dead) throw new Error("dead");
    list.push(value);
    life.after?.(list);
  };
  const definition = {
    every: "10m",
    sinks: ["chat", "pager"].map((name) => ({ name, send: (message) => effect(seen[name], message) })),
    memo: z.object({ outages: z._default(z.number(), 0) }),
    async act(pass) {
      const { value } = pass.board.svc;
      pass.record({
        class: "trap",
        key: "latest",
        source: "act",
        by: "act",
        text: `The cache lied when it was ${value}.`,
      });
      if (value === "UP") return;
      effect(seen.wakes, pass.id);
      for (const action of ["restart", "flush"]) {
        const { outcome } = await pass.intervene({ action }, () => effect(seen.ran, action));
        seen.outcomes[action] = outcome;
      }
      pass.record({ class: "trap", key: "outage", text: "It goes down under load." });
      pass.ping({ key: "down", ask: "It is down. Take over?", evidence: [pass.board.svc] });
      pass.notify({ key: "acted", report: "It was restarted.", evidence: [pass.board.svc] });
      pass.memo.outages++;
    },
  };
  const isNews = ({ event }) => event === "change" || event === "start";
  const act = (pass) => (pass.reasons.some(isNews) ? definition.act(pass) : pass.quiet());
  const watch = await (await rig({ ...definition, act }, { store })).start();
  return Object.assign(watch, { seen });
}

async function expectUntorn(watch) {
  expect(JSON.parse(await watch.text("bookkeeping.json"))).toHaveProperty("format");
  expect(await watch.lines()).toContainEqual(expect.objectContaining({ key: "latest" }));
}

async function expectNothingLost(watch, { repeats = 1 } = {}) {
  const { seen, store } = watch;
  const lines = Object.fromEntries((await watch.lines()).map(({ key, text }) => [key, text]));
  expect(lines).toMatchObject({
    latest: "The cache lied when it was DOWN.",
    outage: "It goes down under load.",
  });
  expect(lines).toHaveProperty(["ping:down"]);
  const history = await loadHistory({ store, watch: "svc" });
  expect(
    history
      .slice(0, -1)
      .join()
      .match(/lied when it was UP/g),
  ).toHaveLength(1);
  expect(JSON.parse(await watch.text("bookkeeping.json"))).toMatchObject({
    memo: { outages: 1 },
    wake: null,
    edits: [],
  });
  expect(watch.events("damaged")).toEqual([]);

  expect(new Set(seen.wakes).size).toBe(1);
  for (const action of ["restart", "flush"]) {
    const runs = seen.ran.filter((ran) => ran === action).length;
    // A crash between an opening and the work leaves it not run, and said to be of unknown outcome.
    expect(seen.outcomes[action] === "unknown-outcome" ? [0, 1] : [1]).toContain(runs);
  }
  for (const sent of [seen.chat, seen.pager]) {
    const ours = sent.filter(({ key }) => !key.startsWith("watch:"));
    expect([...new Map(ours.map(({ id, key }) => [id, key])).values()].sort()).toEqual(["acted", "down"]);
    expect(ours.length).toBeLessThanOrEqual(2 + repeats);
  }
}

/** Runs the busy pass and a later prune, restarting if it has died. Says whether it died. */
async function liveThrough(watch, life) {
  let died = false;
  for (const time of ["10m", "70m", "70m"]) {
    await watch.become("DOWN", time);
    if (!life.dead) continue;
    await watch.stop();
    [died, life.dead, life.armed] = [true, false, false];
    await expectUntorn(watch);
    await watch.start();
  }
  life.armed = false;
  if (died) await watch.clock.advance("70m");
  await watch.stop();
  await expectNothingLost(watch);
  expect(watch.seen.wakes.length).toBeLessThanOrEqual(2);
  return died;
}

/** Dies at the given step. The steps of a write are before it, between its documents, and after it. */
function dyingStore(life, fatal) {
  const store = memoryStore();
  let steps = 0;
  const step = () => {
    if (life.armed && steps++ === fatal) life.dead = true;
    if (life.dead) throw new Error("dead");
  };
  return {
    ...store,
    async commit(watch, writes, epoch) {
      step();
      for (let kept = 1; kept < writes.length; kept++) {
        try {
          step();
        } catch (thrown) {
          await store.commit(watch, writes.slice(0, kept), epoch);
          throw thrown;
        }
      }
      return store.commit(watch, writes, epoch).finally(step);
    },
    async append(...given) {
      step();
      await store.append(...given).finally(step);
    },
  };
}

describe("a busy pass loses nothing and repeats no intervention", () => {
  test("when it crashes at each write in turn", async () => {
    let fatal = 0;
    for (let died = true; died; fatal++) {
      const life = {};
      const watch = await busy(dyingStore(life, fatal), life);
      life.armed = true;
      died = await liveThrough(watch, life).catch((cause) => {
        throw new Error(`After a crash at step ${fatal}`, { cause });
      });
    }
    expect(fatal).toBeGreaterThan(50);
  });

  test.each(["crashes at", "sees a passing error in"])(
    "when it %s a call to the file system",
    { timeout: 900_000 },
    async (how) => {
      const run = async (fatal) => {
        const life = {};
        const watch = await busy(onDisk(), life);
        let calls = 0;
        const stop = watch.stop;
        watch.stop = () => Object.assign(life, { armed: false }) && stop();
        life.armed = true;
        // Only the write that is cut short leaves half of itself.
        disk.tears = () => life.armed && calls === fatal + 1;
        disk.fault = () => {
          const hit = life.armed && calls++ === fatal;
          if (hit && how === "crashes at") life.dead = true;
          return hit || life.dead ? "ENOSPC" : undefined;
        };
        await liveThrough(watch, life).catch((cause) => {
          throw new Error(`After a fault at call ${fatal}`, { cause });
        });
        return calls;
      };
      const calls = await run(-1);
      expect(calls).toBeGreaterThan(200);
      for (let fatal = 0, seed = 20_260_809; fatal < calls; fatal++) {
        seed = (seed * 48_271) % 2_147_483_647;
        if (seed / 2_147_483_647 < SAMPLE) await run(fatal);
      }
    },
  );
});

describe.each([
  ["full", "ENOSPC", /The disk is full/, (call) => /^(write|append)/.test(call)],
  ["read-only", "EROFS", /The disk is read-only/, (call, _, flags) => WRITES.test(call) || /^a/.test(flags)],
])("a %s disk", (_, code, message, fails) => {
  const fault = (...call) => (fails(...call) ? code : undefined);

  test.each(["wakes", "ran", "chat"])(
    "from the first of the %s is reported, and the watch recovers",
    async (moment) => {
      const life = {};
      const watch = await busy(onDisk(), life);
      life.after = (list) => {
        if (list === watch.seen[moment]) disk.fault = fault;
      };
      await watch.become("DOWN", "40m");
      expect(watch.errors[0]).toMatchObject({
        code: "store-failed",
        message: expect.stringMatching(message),
      });
      // Each kind of work tries again twice a minute.
      expect(watch.errors.length).toBeLessThan(30 * 2 * 5);
      await expectUntorn(watch);

      [life.after, disk.fault] = [];
      await watch.clock.advance("140m");
      await watch.stop();
      await expectNothingLost(watch, { repeats: 0 });
      for await (const line of watch.store.read("svc", "journal"))
        expect(JSON.parse(line)).toHaveProperty("event");
    },
  );

  test("fails a tick by name, and the next one runs", async () => {
    const { runbook, run } = await rig({}, { store: onDisk() });
    disk.fault = fault;
    expect((await tick(runbook, run))._unsafeUnwrapErr().message).toMatch(message);
    disk.fault = undefined;
    expect((await tick(runbook, run)).isOk()).toBe(true);
    expect(fs.readFileSync(run.store.locate("svc", "../.gitignore"), "utf8").trim()).toBe("*");
  });
});
