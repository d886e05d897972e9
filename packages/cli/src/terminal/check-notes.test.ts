import { expect, test } from "vitest";
import { checkNotes } from "./check-notes.ts";

const site = { check: "site", state: "DOWN", error: null, untold: null, until: null };
const why = "7 of its last 8 spells ended sooner";

test.each([
  [{}, []],
  [{ healthy: true }, ["healthy: site"]],
  [{ healthy: true, error: "timed out" }, ["failing: site: timed out"]],
  [{ healthy: false, since: "02:04" }, ["unhealthy: site is DOWN since 02:04"]],
  [
    { untold: "suppressed", since: "02:04", until: "02:10", why },
    [`suppressed: site is DOWN since 02:04, waiting until 02:10: ${why}`],
  ],
  [{ until: "02:10", why: "not yet" }, ["unconfirmed: site is DOWN, waiting until 02:10: not yet"]],
  [{ healthy: false, untold: "held", until: "02:10" }, ["unhealthy, held until 02:10: site is DOWN"]],
  [{ behindBytes: 12.5 * 2 ** 20 }, ["behind: site has 12.5 MiB left to read"]],
])("a check with %j is noted as %j", (fields, notes) => {
  expect(checkNotes([{ ...site, ...fields }])).toEqual(notes);
});
