import { virtualClock } from "@watch/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadBookkeeping } from "../src/engine/stored-bookkeeping.ts";
import { defineWatch, memoryStore, mutePings, startWatch } from "../src/index.ts";
import { never, START } from "./rig.ts";

const SINKS = ["chat", "pager"];
/** Enough that the outbox is sometimes a burst, and sometimes not. */
const KEYS = [..."abcdefg"];

/** A watch whose process can die at any commit or send, after which nothing that it does has an effect. */
function mortalWatch(pings) {
  const [store, clock] = [memoryStore(), virtualClock(START)];
  const world = { red: [], down: [], fuse: Number.POSITIVE_INFINITY };
  const announced = new Map();
  const received = { chat: [], pager: [] };
  const inDoubt = [];
  let outbox = [];
  let life;

  async function start() {
    const own = { dead: false, sent: [] };
    life = own;
    const dies = () => {
      own.dead ||= --world.fuse <= 0;
      return own.dead;
    };
    const commit = async (watch, writes, epoch) => {
      if (dies()) return never();
      const result = await store.commit(watch, writes, epoch);
      if (result.outcome === "committed") {
        const stored = (await loadBookkeeping(store, watch)).book.pings;
        outbox = stored.outbox.map(({ sink, message }) => `${sink} ${message.id}`);
        for (const { message, sinks } of stored.incidents) if (sinks) announced.set(message.id, message.key);
      }
      return dies() ? never() : result;
    };
    const claim = async (...given) => {
      const held = await store.claim(...given);
      own.claim ??= held;
      return held;
    };
    const sink = (name) => ({
      name,
      send(message) {
        if (own.dead) return never();
        if (world.down.includes(name)) throw new Error("down");
        received[name].push(message);
        own.sent.push(`${name} ${message.id}`);
        return dies() ? never() : undefined;
      },
    });
    const act = (pass) => {
      const red = pass.board.red.value;
      pass.resolve(...pass.openPings.map(({ key }) => key).filter((key) => !red.includes(key)));
      for (const key of red) pass.ping({ key, report: "It fails.", evidence: [pass.board.red] });
    };
    const checks = { red: () => world.red };
    own.runbook = defineWatch({
      name: "svc",
      every: "1m",
      checks,
      act,
      pings,
      bounds: { backoff: "0s", budget: 100 },
      sinks: SINKS.map(sink),
    });
    own.run = {
      store: { ...store, commit, claim },
      clock: { now: clock.now, after: (ms, fire) => clock.after(ms, () => own.dead || fire()) },
    };
    void startWatch(own.runbook, own.run);
    await clock.advance(0);
  }

  async function step({ red, down, fuse = Number.POSITIVE_INFINITY, mute, minutes }) {
    if (life?.dead) {
      const unrecorded = life.sent.filter((sent) => outbox.includes(sent));
      for (const sink of SINKS)
        expect(unrecorded.filter((sent) => sent.startsWith(sink)).length).toBeLessThanOrEqual(1);
      inDoubt.push(...unrecorded);
      await life.claim.release();
    }
    world.fuse = Number.POSITIVE_INFINITY;
    if (!life || life.dead) await start();
    if (mute !== undefined) await mutePings(life.runbook, { for: `${mute}m` }, life.run);
    Object.assign(world, { red, down, fuse });
    await clock.advance(`${minutes}m`);
  }
  return { step, announced, received, inDoubt };
}

const steps = fc.record({
  red: fc.subarray(KEYS),
  down: fc.subarray(SINKS),
  fuse: fc.option(fc.integer({ min: 1, max: 30 }), { nil: undefined, freq: 2 }),
  mute: fc.option(fc.nat(4), { nil: undefined, freq: 2 }),
  minutes: fc.integer({ min: 1, max: 3 }),
});

test("through crashes, failures and mutes, each sink gets every ping and then its recovery, repeated only after a crash in mid-send", async () => {
  const seen = { incidents: 0, repeats: 0 };
  const policies = fc.constantFrom({}, { groupWait: "30s" });
  const property = fc.asyncProperty(
    policies,
    fc.array(steps, { minLength: 4, maxLength: 10 }),
    async (policy, script) => {
      const { step, announced, received, inDoubt } = mortalWatch(policy);
      for (const one of [...script, { red: [], down: [], minutes: 40 }]) await step(one);
      seen.incidents += announced.size;

      for (const sink of SINKS) {
        const ids = received[sink].map(({ id }) => id);
        const once = received[sink].filter(({ id }, at) => ids.indexOf(id) === at);
        seen.repeats += ids.length - once.length;
        for (const { id } of once) {
          const crashes = inDoubt.filter((sent) => sent === `${sink} ${id}`).length;
          expect(ids.filter((other) => other === id)).toHaveLength(1 + crashes);
        }
        for (const key of KEYS) {
          const told = once
            .flatMap((message) => message.items ?? [message])
            .filter((message) => message.key === key);
          expect(told.map(({ type, id, about = id }) => `${type} ${about}`)).toEqual(
            [...announced].flatMap(([id, of]) => (of === key ? [`report ${id}`, `recovery ${id}`] : [])),
          );
        }
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 40, endOnFailure: true });
  expect(seen.incidents).toBeGreaterThan(40);
  expect(seen.repeats).toBeGreaterThan(0);
});
