import { expect, test } from "vitest";
import { ask, evidenceOf, HOUR, MINUTE, NOW, thumb, verdict } from "../test/rows.ts";
import { parseGrade, repliesToGrade } from "./index.ts";

const chosen = (rows, skip) => repliesToGrade(evidenceOf(...rows), NOW, skip).map(({ ask }) => ask.id);

test("a beat takes the five oldest replies, passing over those whose grading failed", () => {
  const rows = [..."abcdefg"].map((id, index) => ask(id, { ago: index * MINUTE }));
  expect(chosen(rows, ["f"])).toEqual([..."gedcb"]);
});

test("only ungraded replies of the last hour are taken, and never a reviewer's or a grader's", () => {
  const rows = [
    ask("old", { ago: HOUR }),
    ask("waiting", { repliedAt: null }),
    ask("review", { role: "Reviewer" }),
    ask("grading", { role: "grader" }),
    ask("graded"),
    verdict("graded", "B"),
    ask("tried"),
    verdict("tried", "B", { trial: true }),
  ];
  expect(chosen(rows)).toEqual(["tried"]);
});

test("a reply's own thumbs go with it to the grader", () => {
  const evidence = evidenceOf(
    ask("a"),
    thumb("a", false),
    thumb("a", false),
    thumb("a", true),
    thumb("b", true),
  );
  expect(repliesToGrade(evidence, NOW)[0].thumbs).toEqual({ up: 1, down: 2 });
});

test("an answer in the form is a grade", () => {
  expect(parseGrade("grade: B — right, but long\n")._unsafeUnwrap()).toEqual({
    grade: "B",
    reason: "right, but long",
  });
});

test.each([
  "",
  "B",
  "grade: G — odd",
  "grade: B+ — close",
  "grade: B — ",
  "Well, grade: B — fine",
  "grade: B — one\ntwo",
  undefined,
])("%j is no grade", (answer) => {
  expect(parseGrade(answer)._unsafeUnwrapErr().code).toBe("not-a-grade");
});
