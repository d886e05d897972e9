import { expect, test } from "vitest";
import { NOW } from "../test/rows.ts";
import { decline, promote, proposalSchema, propose, review } from "./index.ts";

const change = {
  id: "p1",
  agent: "echo",
  owner: "ops",
  proposedBy: "critic",
  marker: "red:trust",
  text: "Greet first.",
};
const draft = (more = {}) => propose({ ...change, ...more }, NOW)._unsafeUnwrap();
const refusal = (result) => result._unsafeUnwrapErr().code;

test("a proposal lands as a draft under the owner, naming its marker, and survives being stored", () => {
  expect(draft()).toMatchObject({ state: "draft", owner: "ops", marker: "red:trust" });
  expect(proposalSchema.parse(JSON.parse(JSON.stringify(draft())))).toEqual(draft());
});

test.each([{ marker: " " }, { owner: "critic" }, { owner: "echo" }, { thumbs: ["too curt"] }])(
  "one with no marker, owned by an agent or carrying raw feedback is refused: %j",
  (more) => {
    expect(refusal(propose({ ...change, ...more }, NOW))).toBe("bad-proposal");
  },
);

test("only the owner promotes it, after every reviewer has passed it", () => {
  const said = (proposal, reviewer, passed) => review(proposal, { reviewer, passed })._unsafeUnwrap();
  const failed = said(said(draft({ reviewers: ["style", "safety"] }), "style", true), "safety", false);
  expect(refusal(promote(failed, "ops", NOW))).toBe("not-passed");
  expect(refusal(review(failed, { reviewer: "critic", passed: true }))).toBe("not-a-reviewer");
  const passed = said(failed, "safety", true);
  expect(refusal(promote(passed, "critic", NOW))).toBe("not-the-owner");
  expect(promote(passed, "ops", NOW)._unsafeUnwrap().state).toBe("promoted");
});

test("only the owner declines it, and a decision is final", () => {
  expect(refusal(decline(draft(), "echo", NOW))).toBe("not-the-owner");
  const declined = decline(draft(), "ops", NOW, "Too chatty.")._unsafeUnwrap();
  expect(declined).toMatchObject({ state: "declined", reason: "Too chatty." });
  expect(refusal(promote(declined, "ops", NOW))).toBe("already-decided");
});

test("a watch that an agent proposes must be a threshold, and waits for a person", () => {
  const watch = draft({ kind: "watch", proposedBy: "echo", text: "usd_today > 5" });
  expect(refusal(promote(watch, "echo", NOW))).toBe("not-the-owner");
  expect(refusal(propose({ ...change, kind: "watch" }, NOW))).toBe("bad-threshold");
});
