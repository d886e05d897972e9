import { toReading } from "@watch/core";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import {
  addInstance,
  defineTemplate,
  defineWatch,
  disarmWatch,
  memoryStore,
  startInstances,
} from "../src/index.ts";
import { START } from "./rig.ts";

async function repos() {
  await toReading("");
  const [heads, wakes, errors] = [{ a: "1", b: "1" }, [], []];
  const template = (params = z.object({ repo: z.string() })) =>
    defineTemplate({
      name: "repo",
      params,
      watch: ({ repo }, name) => defineWatch({ name, every: "1m", checks: { head: () => heads[repo] } }),
    });
  const clock = virtualClock(START);
  const run = {
    store: memoryStore(),
    clock,
    onWake: (wake) => wakes.push(wake),
    onError: (error) => errors.push(error),
  };
  const add = async (id, repo = id) => (await addInstance(template(), id, { repo }, run))._unsafeUnwrap();
  return { heads, wakes, errors, template, clock, run, add };
}

test("instances are taken up, wake, and are dropped one by one while the rest run", async () => {
  const { heads, wakes, errors, template, clock, run, add } = await repos();
  await add("a");
  const running = (await startInstances(template(), run))._unsafeUnwrap();
  await add("b");
  await clock.advance("5s");
  expect([...running.watches.keys()]).toEqual(["repo.a", "repo.b"]);

  heads.b = "2";
  await clock.advance("2m");
  expect(wakes).toMatchObject([{ watch: "repo.b", event: "change" }]);
  await disarmWatch("repo.a", run);
  await clock.advance("5s");
  expect([...running.watches.keys()]).toEqual(["repo.b"]);
  await add("a");
  await clock.advance("5s");
  expect(running.watches.size).toBe(2);

  await Promise.all([running.stop(), clock.advance(0)]);
  expect([running.watches.size, errors]).toEqual([0, []]);
});

test("an instance whose parameters no longer fit is reported once, and holds up no other", async () => {
  const { errors, template, clock, run, add } = await repos();
  await add("a");
  await add("b");
  const running = (await startInstances(template(z.object({ repo: z.literal("b") })), run))._unsafeUnwrap();
  await clock.advance("1m");
  expect([...running.watches.keys()]).toEqual(["repo.b"]);
  expect(errors).toMatchObject([{ code: "bad-params", message: expect.stringContaining("repo.a") }]);
  await Promise.all([running.stop(), clock.advance(0)]);
});

test.each([
  ["torn", '{"format":1,"par', "damaged", "add the instance again"],
  ["of a later format", '{"format":2}', "newer-format", "Upgrade watch"],
])("stored parameters that are %s are refused by name", async (_, text, code, fix) => {
  const { errors, template, clock, run, add } = await repos();
  await add("a");
  const { version } = await run.store.load("repo.a", "instance.json");
  await run.store.commit("repo.a", [{ document: "instance.json", text, version }]);
  const running = (await startInstances(template(), run))._unsafeUnwrap();
  await clock.advance("1m");
  expect(errors).toMatchObject([{ code, message: expect.stringMatching(`repo.a.*${fix}`) }]);
  await Promise.all([running.stop(), clock.advance(0)]);
});
