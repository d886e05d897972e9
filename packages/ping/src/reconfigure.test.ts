import { expect, test } from "vitest";
import { createPings, drain, notify, raise, reconfigure, resolve, retryRefused } from "./index.ts";

const NOW = Date.parse("2026-08-09T18:00:00Z");
const clock = { now: () => NOW, after: () => () => undefined };
const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ask = (pings) => raise(pings, { key: "k", ask: "Roll back?", evidence }, NOW)._unsafeUnwrap().pings;
const resolved = (pings) => resolve(pings, "k", NOW)._unsafeUnwrap().pings;
const on = (...sinks) => createPings({ watch: "w", sinks });
const moved = (pings, ...sinks) => reconfigure(pings, on(...sinks));

/** Sends what is due. A sink named "dead" refuses. */
async function send(before) {
  const got = [];
  const sinks = before.sinks.map(({ name }) => ({
    name,
    send: ({ type }) =>
      name === "dead" ? { outcome: "refused", reason: "404" } : void got.push(`${type} to ${name}`),
  }));
  return { ...(await drain(before, sinks, { clock })), got };
}

test("an ask that a sink refused follows the sink that replaces it, and so does its recovery", async () => {
  const { pings, got } = await send(moved((await send(ask(on("dead")))).pings, "new"));
  expect([got, pings.outbox]).toEqual([["ask to new"], []]);
  expect((await send(resolved(pings))).got).toEqual(["recovery to new"]);
});

test("it waits through a time with no sink, and a retry does not delete it", async () => {
  const stranded = retryRefused(moved(ask(on("old"))), NOW);
  expect(stranded.outbox).toMatchObject([{ refused: true, error: "The sink is no longer configured." }]);
  expect((await send(moved(stranded, "new"))).got).toEqual(["ask to new"]);
});

test("an ask that was raised with no sink goes to the first one", async () => {
  expect((await send(moved(ask(on()), "first"))).got).toEqual(["ask to first"]);
});

test("a delivered ask is not sent again to a renamed sink, which gets only its recovery", async () => {
  const renamed = moved((await send(ask(on("old")))).pings, "new");
  expect((await send(resolved(renamed))).got).toEqual(["recovery to new"]);
});

test("a sink that is added beside the others gets nothing old", async () => {
  expect((await send(moved(ask(on("a")), "a", "b"))).got).toEqual(["ask to a"]);
});

test("two sinks that become one send an ask once, and a notice follows too", async () => {
  const { pings } = notify(ask(on("a", "b")), { key: "n", report: "Hello.", evidence }, NOW)._unsafeUnwrap();
  expect((await send(moved(pings, "c"))).got).toEqual(["ask to c", "notice to c"]);
});

test("a ping that has closed before any sink took it is not sent to the new one", async () => {
  const { pings, got } = await send(moved(resolved(ask(on("old"))), "new"));
  expect([got, pings.outbox]).toEqual([[], []]);
});
