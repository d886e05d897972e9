import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { virtualClock } from "../../testing/src/index.ts";
import { armWatch, defineWatch, disarmWatch, inbox, memoryStore, tick, watchHandler } from "../src/index.ts";

const SECRET = Buffer.from("a key for the tests").toString("base64");
const BODY = '{ "state": "né" }\n';

const hmac = (key, text, encoding) => createHmac("sha256", key).update(text).digest(encoding);
const SIGN = {
  github: (body, secret) => ({
    "x-github-delivery": "one",
    "x-hub-signature-256": `sha256=${hmac(secret, body, "hex")}`,
  }),
  standard: (body, secret, now) => ({
    "webhook-id": "one",
    "webhook-timestamp": `${Math.floor(now / 1000)}`,
    "webhook-signature": ["b2xk", secret]
      .map(
        (key) => `v1,${hmac(Buffer.from(key, "base64"), `one.${Math.floor(now / 1000)}.${body}`, "base64")}`,
      )
      .join(" "),
  }),
  bearer: (_, secret) => ({ "idempotency-key": "one", authorization: `Bearer ${secret}` }),
};

async function setUp(verify) {
  const [got, errors] = [[], []];
  const runbook = defineWatch({
    name: "bot",
    checks: { hooks: inbox({ verify, env: "HOOK" }), closed: inbox() },
    act: ({ changes }) => void got.push(...(changes.hooks?.added ?? []).map((item) => JSON.parse(item))),
  });
  const [store, clock] = [memoryStore(), virtualClock()];
  const options = { store, clock, env: { HOOK: SECRET }, onError: ({ message }) => errors.push(message) };
  await armWatch(runbook, options);
  const post = async ({ body = BODY, secret = SECRET, age = 0, to = "bot/hooks", ...more } = {}) => {
    const headers = SIGN[verify](more.signed ?? body, secret, clock.now() - age);
    const request = new Request(`http://localhost/?inbox=${to}`, { method: "POST", body, headers, ...more });
    return (await watchHandler(options)(request)).status;
  };
  return { post, errors, options, events: () => tick(runbook, options).then(() => got) };
}

test.each(Object.keys(SIGN))("a %s webhook counts once, and a bad one stores nothing", async (verify) => {
  const { post, events } = await setUp(verify);
  expect(await post({ headers: {} })).toBe(401);
  expect(await post({ secret: "d3Jvbmc=" })).toBe(401);
  if (verify !== "bearer") expect(await post({ signed: "{}" })).toBe(401);
  expect(await post({ body: "payload=%7B%7D" })).toBe(400);
  expect(await post({ body: `"${" ".repeat(1024 * 1024)}"` })).toBe(413);
  expect(await post({ method: "PUT" })).toBe(405);
  for (const to of ["bot/closed", "bot/constructor", "other/hooks", "Bot", ""])
    expect(await post({ to })).toBe(404);
  expect(await events()).toEqual([]);

  expect([await post(), await post()]).toEqual([202, 200]);
  expect(await events()).toEqual([{ state: "né" }]);
});

test("a Standard Webhook's time must be within five minutes", async () => {
  const { post } = await setUp("standard");
  for (const age of [301_000, -301_000, Number.NaN]) expect(await post({ age })).toBe(401);
  expect(await post({ age: 298_000 })).toBe(202);
});

test("a webhook that cannot be stored is not acknowledged", async () => {
  const { post, errors, options } = await setUp("bearer");
  const { store } = options;
  options.store = { ...store, commit: () => Promise.reject(new Error("The disk is full.")) };
  expect(await post()).toBe(503);
  Object.assign(options, { store, env: { HOOK: " " } });
  expect(await post({ secret: "" })).toBe(503);
  expect(errors).toEqual([expect.stringContaining("disk is full"), expect.stringContaining("needs HOOK")]);

  options.env = { HOOK: SECRET };
  const large = { body: `"${" ".repeat(1e6)}"`, headers: { authorization: `Bearer ${SECRET}` } };
  for (const status of [202, 202, 202, 202, 429]) expect(await post(large)).toBe(status);
  await disarmWatch("bot", options);
  expect(await post()).toBe(409);
});
