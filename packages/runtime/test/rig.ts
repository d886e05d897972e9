import { linesOf, parseLedger, toReading } from "@watch/core";
import { virtualClock } from "@watch/testing";
import { onTestFinished } from "vitest";
import { defineWatch, memoryStore, readStatus, startWatch } from "../src/index.ts";

export const START = Date.parse("2026-08-09T18:00:00Z");

/** A watch named "svc" on a virtual clock, whose one check reads `world.state` and fails while that is an Error. */
export async function rig(definition = {}, { store = memoryStore(), state = "UP", ...options } = {}) {
  await toReading("");
  const clock = virtualClock(START);
  const world = { state, polls: 0, sinkDown: false };
  const [journal, sent, errors] = [[], [], []];
  const svc = () => {
    world.polls++;
    if (world.state instanceof Error) throw world.state;
    return world.state;
  };
  const send = (message) => {
    if (world.sinkDown) throw new Error("the sink is down");
    sent.push(message);
  };
  const runbook = defineWatch({
    name: "svc",
    every: "1m",
    checks: { svc },
    sinks: [{ name: "chat", send }],
    ...definition,
  });
  const run = {
    store,
    clock,
    onEvent: (line) => journal.push(line),
    onError: (error) => errors.push(error),
    ...options,
  };

  const self = {
    ...{ runbook, run, store, clock, world, journal, sent, errors },
    watch: undefined,
    async start() {
      self.watch = (await startWatch(runbook, run))._unsafeUnwrap();
      await clock.advance(0);
      return self;
    },
    async stop() {
      const stopped = self.watch?.stop();
      await clock.advance(0);
      return stopped;
    },
    async restart() {
      await self.stop();
      await self.start();
    },
    /** Sets the state, and lets time pass. */
    async become(next, time = "1m") {
      world.state = next;
      await clock.advance(time);
    },
    wakes: () => journal.filter((line) => line.wake),
    events: (event) => journal.filter((line) => line.event === event),
    text: async (document) => (await store.load("svc", document))?.text,
    lines: async () => linesOf(parseLedger(await self.text("ledger.md"))._unsafeUnwrap()),
    status: async () => (await readStatus("svc", run))._unsafeUnwrap(),
    /** Edits a document as a person would, behind the watch's back. */
    async edit(document, change) {
      const old = await store.load("svc", document);
      await store.commit("svc", [{ document, text: change(old?.text), version: old?.version }]);
    },
  };
  onTestFinished(() => void self.watch?.stop());
  return self;
}

export const started = async (...given) => (await rig(...given)).start();
