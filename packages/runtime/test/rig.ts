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

/** A started watch that keeps each `pass` given to its `act`. `acts()` gives them as "minute reason+reason". */
export async function acting({ act, ...definition } = {}, options = {}) {
  const passes = [];
  const keep = (pass) => {
    passes.push(pass);
    return act?.(pass);
  };
  const svc = await rig({ ...definition, act: keep }, options);
  const told = ({ now, reasons }) =>
    `${(now - START) / 60_000} ${reasons.map(({ event }) => event).join("+")}`;
  return Object.assign(svc, {
    passes,
    acts: () => passes.map(told),
    line: async (key) => (await svc.lines()).find((line) => line.key === key),
    outcomes: () =>
      svc.events("intervention").flatMap(({ outcome, by }) => (outcome === "began" ? [] : [by ?? outcome])),
  }).start();
}

/** Types a bullet under Prohibitions. */
export const typeProhibition = (svc, bullet) =>
  svc.edit("ledger.md", (text) => text.replace("### Prohibitions\n", `### Prohibitions\n${bullet}\n`));

export const isDown = (pass) => pass.board.svc.value === "DOWN";
export const ask = (pass, more) =>
  pass.ping({ key: "down", ask: "It is down. Take over?", evidence: [pass.board.svc], ...more });
export const never = () => new Promise(() => {});
