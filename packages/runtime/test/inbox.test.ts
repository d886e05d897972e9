import { expect, test } from "vitest";
import { simulate, virtualClock } from "../../testing/src/index.ts";
import {
  armWatch,
  defineWatch,
  disarmWatch,
  inbox,
  memoryStore,
  moveWatch,
  pushEvent,
  tick,
} from "../src/index.ts";

function setUp(more = {}) {
  const world = { got: [], broken: false };
  const runbook = defineWatch({
    name: "bot",
    every: { trigger: "never" },
    checks: { hooks: inbox(), other: () => 1 },
    act({ changes }) {
      if (world.broken) throw new Error("broken");
      world.got.push(...(changes.hooks?.added ?? []).map((item) => JSON.parse(item)));
    },
    ...more,
  });
  const options = { store: memoryStore(), clock: virtualClock() };
  const push = async (event, id) => {
    const pushed = await pushEvent(runbook, "hooks", event, { ...options, id });
    return pushed.isOk() ? pushed.value : pushed.error.code;
  };
  const run = async (after) => {
    if (after) await options.clock.advance(after);
    return (await tick(runbook, options))._unsafeUnwrap();
  };
  return { world, runbook, options, push, run };
}

test("the next tick hands act each event, and one id counts once", async () => {
  const { world, push, run } = setUp();
  await run();
  expect(await push({ n: 1 }, "a")).toEqual({ accepted: true, duplicate: false });
  await Promise.all([push("two"), push("two")]);
  await run();
  expect(await push({ n: 1 }, "a")).toEqual({ accepted: false, duplicate: true });
  expect((await run()).wakes).toEqual([]);
  expect(world.got).toEqual([{ n: 1 }, "two", "two"]);
});

test("an event that is pushed during a poll is not left for the next one", async () => {
  let during;
  const { world, options, push, run } = setUp();
  const { load } = options.store;
  options.store.load = async (watch, document) => {
    const stored = await load(watch, document);
    const pushing = document.startsWith("inbox/") && during;
    if (pushing) {
      during = undefined;
      await pushing();
    }
    return stored;
  };
  await push(1);
  during = () => push(2);
  await run();
  expect(world.got).toEqual([1, 2]);
});

test("a full inbox refuses, and drops nothing while the handler fails and the budget holds wakes", async () => {
  const { world, push, run } = setUp({ bounds: { budget: 1 } });
  world.broken = true;
  let accepted = 0;
  while (
    (await push({ n: accepted, pad: "€".repeat(150_000) + ".".repeat(300_000) }, `${accepted}`)) !==
    "inbox-full"
  ) {
    accepted++;
    await run();
  }
  expect(accepted).toBe(5);
  world.broken = false;
  for (let hour = 0; hour < 6; hour++) await run("1h");
  expect(world.got.map(({ n }) => n)).toEqual([...Array(accepted).keys()]);
  expect(await push({}, `${accepted}`)).toMatchObject({ accepted: true });
});

/** Rewrites the inbox's stored queue, which is far quicker than thousands of pushes. */
async function editQueue({ store }, change) {
  const document = (await store.list("bot")).find((name) => name.startsWith("inbox/"));
  const { text, version } = await store.load("bot", document);
  const queue = JSON.parse(text);
  await store.commit("bot", [{ document, version, text: JSON.stringify({ ...queue, ...change(queue) }) }]);
}

test("an inbox holds 5,000 events, and takes the next once they are handled", async () => {
  const { world, options, push, run } = setUp();
  await push(1);
  const numbers = Array.from({ length: 5001 }, (_, at) => at + 1);
  const events = numbers.slice(0, 4999).map((number) => ({ number, bytes: 4, json: `${number}` }));
  await editQueue(options, () => ({ events, last: 4999 }));
  expect([await push(5000), await push(5001, "late")]).toEqual([
    { accepted: true, duplicate: false },
    "inbox-full",
  ]);
  await run();
  expect(await push(5001, "late")).toEqual({ accepted: true, duplicate: false });
  await run("1h");
  expect(world.got).toEqual(numbers);
});

test("an inbox knows its last 10,000 ids", async () => {
  const { options, push } = setUp();
  await push(1, "first");
  await editQueue(options, ({ ids }) => ({
    ids: [...ids, ...Array.from({ length: 9998 }, (_, n) => `${n}`)],
  }));
  await push(2, "the 10,000th");
  expect(await push(1, "first")).toMatchObject({ duplicate: true });
  await push(3, "the 10,001st");
  expect(await push(1, "first")).toMatchObject({ accepted: true });
});

test("more than one wake holds arrives in order, over several", async () => {
  const { world, push, run } = setUp();
  await Promise.all([0, 1, 2].map((n) => push({ n, pad: "€".repeat(300_000) + ".".repeat(100_000) })));
  expect((await run()).wakes.length).toBe(2);
  expect(world.got.map(({ n }) => n)).toEqual([0, 1, 2]);
});

test("act gets a secret as it was pushed, even in a later run, and the journal hides it", async () => {
  const { world, options, push, run } = setUp();
  const events = ["one", "two"].map((word) => ({ password: word, log: 'authorization: Bearer abc123"' }));
  world.broken = true;
  for (const event of events) await push(event);
  const [wake] = (await run()).wakes;
  expect(JSON.parse(wake.changes[0].added[0])).toMatchObject({ password: "***" });
  world.broken = false;
  await run("1m");
  expect(world.got).toEqual(events);
  for await (const line of options.store.read("bot", "journal")) expect(line).not.toContain("abc123");
});

test("a push that has nowhere to go is refused", async () => {
  const { runbook, options, push } = setUp();
  const code = async (...given) => (await pushEvent(...given, options))._unsafeUnwrapErr().code;
  expect(await code("bot", "hooks", 1)).toBe("unknown-watch");
  await armWatch(runbook, options);
  expect(await code("bot", "other", 1)).toBe("not-an-inbox");
  expect(await push(undefined)).toBe("bad-event");
  expect(await push(1, " ")).toBe("bad-event");
  expect(await push("é".repeat(600_000))).toBe("event-too-large");
  await disarmWatch("bot", options);
  expect(await push(1)).toBe("disarmed");
  expect((await options.store.list("bot")).join()).not.toContain("inbox");
});

test("unhandled events and known ids outlast disarming and a move", async () => {
  const { world, runbook, options, push, run } = setUp();
  await push(1, "a");
  await run();
  world.broken = true;
  await push(2);
  await run();
  await disarmWatch("bot", options);
  await armWatch(runbook, options);
  const to = memoryStore();
  (await moveWatch("bot", { from: options.store, to }))._unsafeUnwrap();
  expect(await push(3)).toBe("disarmed");
  options.store = to;
  world.broken = false;
  expect(await push(1, "a")).toMatchObject({ duplicate: true });
  await run();
  expect(world.got).toEqual([1, 2]);
});

test("a move that a push overtakes fails, and carries the event when it is run again", async () => {
  const { world, options, push, run } = setUp();
  await run();
  const [from, to] = [options.store, memoryStore()];
  const slow = { ...to, commit: (...given) => push(1, "a").then(() => to.commit(...given)) };
  expect((await moveWatch("bot", { from, to: slow }))._unsafeUnwrapErr().code).toBe("contended");
  (await moveWatch("bot", { from, to }))._unsafeUnwrap();
  options.store = to;
  await run();
  expect(world.got).toEqual([1]);
});

test("a running watch hears a simulated push at once, and an inbox can be scripted like any stream", async () => {
  const { world, runbook } = setUp();
  const sim = await simulate(runbook, { checks: { other: 1 } });
  await sim.push("hooks", { n: 1 }, { id: "a" });
  expect(world.got).toEqual([{ n: 1 }]);
  await simulate(runbook, { checks: { other: 1, hooks: ['{"n":2}'] } });
  expect(world.got).toEqual([{ n: 1 }, { n: 2 }]);
});

test("only a check can be an inbox", () => {
  expect(() => setUp({ stopWhen: inbox() })).toThrow("only a check can be");
});
