import { expect, test } from "vitest";
import { runbookKeepsAll } from "./weakening.ts";

const json = (answerers, every = "2m") =>
  JSON.stringify({ every, sinks: [{ kind: "telegram", env: "CHAT_URL", answerers }] });
const code = (options) => `export default defineWatch({ sinks: [telegram({ env: "CHAT_URL"${options} })] });`;

test("an edit that changes who may answer weakens a runbook", () => {
  const watch = { prohibitions: [] };
  expect(runbookKeepsAll(json([1]), json([1], "5m"), watch)).toBe(true);
  expect(runbookKeepsAll(json([1]), json([1, 2]), watch)).toBe(false);
  expect(runbookKeepsAll(json(undefined), json([2]), watch)).toBe(false);
  expect(runbookKeepsAll(code(", answerers: [1]"), code(", answerers: [2]"), watch)).toBe(false);
});

test("the repair of a broken runbook may not change who may answer", () => {
  const watch = { prohibitions: [], fault: { in: "runbook" } };
  const broken = `${code(", answerers: [1]")} (`;
  expect(runbookKeepsAll(broken, code(", answerers: [1]"), watch)).toBe(true);
  expect(runbookKeepsAll(broken, code(", answerers: [1, 2]"), watch)).toBe(false);
  expect(runbookKeepsAll(`${code("")} (`, code(", answerers: [2]"), watch)).toBe(false);
});
