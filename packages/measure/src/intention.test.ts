import { expect, test } from "vitest";
import { NOW } from "../test/rows.ts";
import { askToRest, BUILT_IN_INTENTIONS, ownersOfRed } from "./index.ts";
import { isRested } from "./intention.ts";

const [operating, resiliency] = BUILT_IN_INTENTIONS;
const owners = (intentions, metric) => ownersOfRed(intentions, metric).map(({ name }) => name);

test("an intention that names metrics takes their reds alone, and one that names none takes the rest", () => {
  expect(owners(BUILT_IN_INTENTIONS, "trust")).toEqual(["operating-state"]);
  expect(owners(BUILT_IN_INTENTIONS, "ground_connections")).toEqual(["resiliency"]);
  expect(owners([operating], "ground_connections")).toEqual([]);
});

test("a consumer's intention rests on one word, which is kept", () => {
  expect(askToRest({ name: "thrift" }, "ops", NOW)._unsafeUnwrap()).toEqual({
    by: ["ops"],
    at: "2026-03-10T12:00:00Z",
  });
  expect(askToRest({ name: "thrift" }, " ", NOW)._unsafeUnwrapErr().code).toBe("no-party");
});

test("a built-in intention rests only on the word of two distinct parties, and then takes no red", () => {
  const asked = { ...operating, rest: askToRest(operating, "ops", NOW)._unsafeUnwrap() };
  expect(isRested(asked)).toBe(false);
  expect(askToRest(asked, " OPS ", NOW)._unsafeUnwrapErr().code).toBe("same-party");
  const rested = { ...operating, rest: askToRest(asked, "lead", NOW)._unsafeUnwrap() };
  expect(isRested(rested)).toBe(true);
  expect(owners([rested, resiliency], "trust")).toEqual(["resiliency"]);
});
