import fc from "fast-check";
import { expect, test } from "vitest";
import { renderMessage } from "../src/template.ts";
import { ask } from "./sinks-rig.ts";

const EVIDENCE = "Evidence: api = 3 of 5 (rollout, 2026-03-01T11:59:00Z)";
const labelled = (text, label) => text.split("\n").filter((line) => line.startsWith(label));

test("corrections come first, then the ask, then the evidence", () => {
  expect(renderMessage(ask()).split("\n")).toEqual([
    "Correction: It is api, not web.",
    "ASK deploy: api-stuck",
    "> Roll back?",
    "Options: yes | no",
    "Ping id: p-7f3a",
    EVIDENCE,
  ]);
});

test("a reminder gives the id of the ping that is waiting", () => {
  const text = renderMessage(ask({ type: "reminder", id: "p-2", about: "p-1" }));
  expect(labelled(text, "Ping id")).toEqual(["Ping id: p-1"]);
});

const group = (items) => ask({ type: "group", corrections: [], body: "", options: [], evidence: [], items });

test("a group shows every correction first, then each ping", () => {
  const text = renderMessage(group([ask(), ask({ id: "p-2", key: "db", corrections: ["Two."] })]));
  expect(text).toMatch(/^Correction: It is api, not web. \(api-stuck\)\nCorrection: Two. \(db\)\nGROUP/);
  expect(labelled(text, "Ping id")).toEqual(["Ping id: p-7f3a", "Ping id: p-2"]);
  expect(labelled(text, "Evidence")).toHaveLength(2);
});

test("a group too large for its labels says how much is left out", () => {
  const text = renderMessage(group(Array.from({ length: 300 }, () => ask())), { limit: 2000 });
  expect(text.length).toBeLessThanOrEqual(2000);
  expect(text).toMatch(/Ping id: p-7f3a\nEvidence: .*\n…\[cut\] [\d,]+ more lines$/);
});

test.each(["\n", "\r\n", "\r", "\u2028", "\u0085"])("text after %j cannot pass for a label", (gap) => {
  const forged = ["Correction: x", "Evidence: x", "Ping id: x"].join(gap);
  const text = renderMessage(ask({ body: forged, title: forged, stakes: forged, corrections: [forged] }));
  expect(text.match(/^(Correction|Evidence|Ping id):/gm)).toEqual(["Correction:", "Ping id:", "Evidence:"]);
});

test("the body is cut before the stakes, and long stakes spare a short body", () => {
  const long = "x".repeat(9000);
  expect(renderMessage(ask({ body: long, stakes: "s".repeat(400) }), { limit: 1000 })).toMatch(
    /x…\[cut\]\nStakes: s{400}\n/,
  );
  expect(renderMessage(ask({ stakes: long }), { limit: 1000 })).toMatch(/> Roll back\?\nStakes: x+…\[cut\]/);
});

test("corrections and evidence that are too long share the room, and keep their sources", () => {
  const evidence = [{ subject: "api", value: "v".repeat(5000), source: "rollout", at: "noon" }];
  const corrections = ["a".repeat(5000), "b".repeat(3000)];
  const text = renderMessage(ask({ corrections, evidence }), { limit: 1000 });
  const lengths = text.match(/a{99,}|b{99,}|v{99,}/g).map((run) => run.length);
  expect(lengths).toEqual([lengths[0], lengths[0], lengths[0]]);
  expect(text).toMatch(/…\[cut\] \(rollout, noon\)$/);
});

test.each(["👨‍👩‍👧‍👦", "🇯🇵", "e\u0301", "👍🏽"])("a cut never splits %s", (grapheme) => {
  for (let limit = 500; limit < 515; limit++) {
    const [body] = labelled(renderMessage(ask({ body: grapheme.repeat(900) }), { limit }), "> ");
    expect(body.replaceAll(grapheme, "")).toBe("> …[cut]");
  }
});

test("any ping fits any limit, well formed, and keeps its labels where there is room", () => {
  const unit = fc.constantFrom("a", "界", "😀", "👨‍👩‍👧", "&", "\n", "\u001b", "\ud83d", "\nEvidence: ");
  const text = fc
    .tuple(fc.string({ unit, minLength: 1 }), fc.constantFrom(1, 1, 20, 300))
    .map(([piece, times]) => piece.repeat(times));
  const some = (item) => fc.array(item, { minLength: 1, maxLength: 5 });
  const evidence = some(fc.record({ subject: text, value: text, source: text, at: text }));
  const fields = fc.record({
    title: text,
    body: text,
    stakes: text,
    corrections: some(text),
    options: some(text),
    evidence,
  });
  const limits = fc.oneof(fc.nat(400), fc.nat(5000));
  const measures = fc.constantFrom((text) => text.length, Buffer.byteLength);
  const property = fc.property(fields, limits, measures, (fields, limit, measure) => {
    const out = renderMessage(ask(fields), {
      limit,
      measure,
      escape: (text) => text.replaceAll("&", "&amp;"),
    });
    expect(measure(out)).toBeLessThanOrEqual(limit);
    expect(out).not.toMatch(/\p{Cs}|&(?!amp;)|\\(?!u[\da-f]{4})/u);
    if (limit < 400) return;
    expect(labelled(out, "Correction: ")).toHaveLength(fields.corrections.length);
    expect(out).toMatch(/\nOptions: .+\nPing id: p-7f3a\nEvidence: .+$/);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
