import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { serve } from "../test/sinks-rig.ts";
import { createPings, drain, raise, resolve } from "./index.ts";
import { discord } from "./sinks.ts";

const evidence = [{ subject: "disk", value: "full", source: "df" }];
const raised = (sinks, policy = {}) =>
  raise(
    createPings({ watch: "bot", sinks, ...policy }),
    { key: "disk", report: "Full.", evidence },
    0,
  )._unsafeUnwrap().pings;
const collector = (name) => {
  const got = [];
  return { name, got, send: ({ type }) => void got.push(type) };
};

test("sends in order, saving before the first attempt and after each", async () => {
  const chat = collector("chat");
  const saved = [];
  const pings = resolve(raised([chat]), "disk", 0)._unsafeUnwrap().pings;
  const save = ({ outbox }) => saved.push([outbox.length, chat.got.length]);
  const { nextAt } = await drain(pings, [chat], { clock: virtualClock(0), save });
  expect(chat.got).toEqual(["report", "recovery"]);
  expect(saved.join(" ")).toBe("2,0 1,1 0,2");
  expect(nextAt).toBeUndefined();
});

test("a failing sink is tried once and stops no other", async () => {
  const sinks = [{ name: "down", send: () => Promise.reject(new Error("No route.")) }, collector("chat")];
  const { pings, nextAt } = await drain(raised(sinks), sinks, { clock: virtualClock(0) });
  expect(pings.outbox).toMatchObject([{ sink: "down", attempts: 1 }]);
  expect(nextAt).toBe(5000);
});

test("a held ping goes at the time that it gives", async () => {
  const chat = collector("chat");
  const held = await drain(raised([chat], { groupWait: "30s" }), [chat], { clock: virtualClock(0) });
  expect([chat.got, held.nextAt]).toEqual([[], 30_000]);
  await drain(held.pings, [chat], { clock: virtualClock(held.nextAt) });
  expect(chat.got).toEqual(["report"]);
});

test("nothing is sent once aborted, or if the state cannot be saved", async () => {
  const chat = collector("chat");
  await drain(raised([chat]), [chat], { signal: AbortSignal.abort() });
  const save = () => Promise.reject(new Error("Disk full."));
  await expect(drain(raised([chat]), [chat], { save })).rejects.toThrow("Disk full.");
  expect(chat.got).toEqual([]);
});

test("a 429 with a retry_after of 0.376 is obeyed, and both messages arrive though the condition clears meanwhile", async () => {
  const { origin, requests } = await serve(() =>
    requests.length === 1 ? [429, { retry_after: 0.376 }] : [200, { id: "1" }],
  );
  const [chat, env] = [discord({ env: "TO" }), { TO: `${origin}/api/webhooks/1/token` }];
  const drainAt = async (now, pings) => (await drain(pings, [chat], { clock: virtualClock(now), env })).pings;
  const cleared = resolve(await drainAt(0, raised([chat])), "disk", 100)._unsafeUnwrap().pings;
  const waiting = await drainAt(375, cleared);
  expect(requests).toHaveLength(1);
  expect((await drainAt(376, waiting)).outbox).toEqual([]);
  expect(requests.map(({ json }) => json.content.split(" ")[0])).toEqual(["REPORT", "REPORT", "RECOVERY"]);
});
