import { streamReading } from "@watch/core";
import { each } from "@watch/probe";
import { describe, expect, test } from "vitest";
import { beginPass } from "../src/index.ts";
import { acting, rig, started } from "./rig.ts";

const TOKEN = "s3cr3t-t0ken-value";
const env = { API_TOKEN: TOKEN };

/** All that has left the watch: its documents, its journal, its pings and its briefs. */
async function whatLeft(svc, ...more) {
  const documents = await Promise.all(["ledger.md", "bookkeeping.json"].map(svc.text));
  expect(documents).not.toContain(undefined);
  return JSON.stringify([documents, svc.journal, svc.sent, more]);
}

describe.each([
  ["a variable's value", (n) => `login ${n} with ${TOKEN}`, TOKEN],
  ["a bearer header", (n) => `${n} Authorization: Bearer abc123def456`, "abc123def456"],
  ["a field of a structure", (n) => ({ n, password: "hunter2", note: `"${TOKEN}"` }), /hunter2|s3cr3t/],
])("%s", (_, state, secret) => {
  test("is hidden in the wake, the ledger, the journal, the brief and a ping, and act reads it", async () => {
    const briefs = [];
    const act = (pass) => {
      briefs.push(pass.brief());
      const said = JSON.stringify(pass.board.svc.value);
      pass.notify({ key: "seen", report: `It said ${said}`, evidence: [pass.board.svc] });
      pass.record({ key: "seen", class: "board", text: said, rederive: "look" })._unsafeUnwrap();
    };
    const svc = await acting({ act }, { state: state(1), env });
    await svc.become(state(2));
    expect(svc.passes.at(-1).board.svc.value).toEqual(state(2));
    expect(svc.passes.at(-1).changes.svc).toMatchObject({ from: state(1), to: state(2) });
    expect(svc.sent).toHaveLength(2);
    const left = await whatLeft(svc, briefs);
    expect(left).toContain("***");
    expect(left).not.toMatch(secret);
  });

  test("is hidden from an agent", async () => {
    const svc = await rig({}, { state: state(1), env });
    const briefing = (await beginPass(svc.runbook, svc.run))._unsafeUnwrap();
    expect(briefing.board.svc.text).toContain("***");
    expect(await whatLeft(svc, briefing)).not.toMatch(secret);
  });
});

test("a stream's items, a set's items and an error are hidden, and act reads the items", async () => {
  let [lines, fails] = [[], false];
  const log = {
    kind: "stream",
    source: "log",
    timeout: 1000,
    read: async () => streamReading({ items: lines.splice(0), cursor: 0 }),
  };
  const pods = each(() => (fails ? [{ id: "a", env: TOKEN }] : []), { key: ({ id }) => id });
  const db = () => (fails ? Promise.reject(new Error(`${TOKEN} was refused`)) : "up");
  const svc = await acting({ checks: { log, pods, db } }, { env });
  const written = ["PGPASSWORD=first psql", "plain", "PGPASSWORD=second psql"];
  [lines, fails] = [[...written], true];
  await svc.clock.advance("2m");
  const [, pass] = svc.passes;
  expect([pass.board.log.value, pass.changes.log.added]).toEqual([written, written]);
  expect(pass.board.pods.value).toEqual({ a: { id: "a", env: TOKEN } });
  const left = await whatLeft(svc);
  expect(left).toContain("*** was refused");
  expect(left).not.toMatch(/s3cr3t|=first|=second/);
});

test("a secret that changes is still a change, and says so", async () => {
  const svc = await started({}, { state: "password=one" });
  await svc.become("password=two");
  expect(svc.wakes().at(-1).changes).toMatchObject([{ to: "password=***", note: "a hidden value changed" }]);
});
