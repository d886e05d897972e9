import fc from "fast-check";
import { expect, test } from "vitest";
import {
  appendRetired,
  boundedRead,
  linesOf,
  lintLedger,
  parseLedger,
  prune,
  record,
  renderLedger,
  retire,
  wakePrompt,
} from "../src/index.ts";
import { parseHistory, readEntry } from "../src/ledger/retired.ts";
import { unescapeText } from "../src/markdown/inline.ts";
import {
  add,
  ban,
  board,
  hold,
  hostile,
  hostileDrafts,
  ledgerOf,
  legal,
  linesIn,
  mechanism,
  NOW,
  parse,
  pass,
  runs,
  textOf,
  trap,
} from "./ledgers.ts";

test("any text comes back from render and parse unchanged, and forges nothing", () => {
  fc.assert(
    fc.property(hostileDrafts, (drafts) => {
      const ledger = ledgerOf(drafts);
      const saved = Buffer.from(renderLedger(ledger)).toString();
      expect(parse(saved)).toEqual(ledger);
      const [{ cites, ...standing }, { need: _, ...situational }] = drafts;
      expect(linesIn(saved)).toMatchObject([
        { ...standing, forbids: [...new Set(standing.forbids)], cites: { path: cites } },
        situational,
      ]);
      expect(wakePrompt(ledger, { path: "ledger.md" }).split(/[\n\r\u2028]/)).toHaveLength(3);
    }),
    runs(200),
  );
});

test("any name for who gave the word makes one entry of history, on one row", () => {
  fc.assert(
    fc.property(hostile, hostile, (by, text) => {
      const { retired } = retire(
        ledgerOf([{ ...mechanism, text, need: "yes" }]),
        "retry",
        { by },
        NOW,
      )._unsafeUnwrap();
      const { entries } = parseHistory(appendRetired("", retired)._unsafeUnwrap(), "")._unsafeUnwrap();
      expect(entries.map((entry) => readEntry(entry).raw)).toEqual([`${retired[0].raw}\n`]);
      expect(unescapeText(readEntry(entries[0]).event)).toBe(`mechanism line retired by ${by}`);
    }),
    runs(100),
  );
});

const ROWS = textOf([ban, trap, hold, mechanism, board, pass], legal).split(/(?<=\n)/);
const TYPED = [
  "",
  "```",
  "<!--",
  "-->",
  "---",
  "===",
  "prose",
  "  wrapped",
  "- bare",
  "  - nested",
  "    - `deep` x",
  "  - while: a",
  "  - evidence: soon",
  "  - `a`",
  "1. one",
  "• dot",
  "# Standing",
  "## Situational",
  "### Other",
  "### Board",
  "#### Odd",
  "<!-- class: odd, exempt -->",
  "- `retry` again",
];
const mutated = fc
  .array(
    fc.tuple(
      fc.nat(ROWS.length),
      fc.nat(3),
      fc.oneof(
        { weight: 4, arbitrary: fc.constantFrom(...TYPED, ...ROWS).map((row) => `${row.trimEnd()}\n`) },
        { weight: 1, arbitrary: hostile },
      ),
    ),
    { maxLength: 10 },
  )
  .map((changes) => changes.reduce((rows, [at, cut, row]) => rows.toSpliced(at, cut, row), ROWS).join(""));

test("whatever parses renders to the same bytes, and nothing makes a reader throw", () => {
  fc.assert(
    fc.property(fc.oneof(mutated, hostile), (text) => {
      const parsed = parseLedger(text);
      if (parsed.isErr()) return void expect(parsed.error.code).toBe("damaged-ledger");
      expect(renderLedger(parsed.value)).toBe(text);
      for (const { line } of lintLedger(parsed.value, NOW)) expect(line).toBeGreaterThan(0);
      expect(boundedRead(parsed.value, NOW).omitted).toEqual([]);
    }),
    runs(300),
  );
});

test("an edit to a mangled ledger reads back as made, and every other line keeps its bytes", () => {
  const drafts = [
    ban,
    trap,
    hold,
    mechanism,
    board,
    pass,
    { key: "x", need: "yes", kind: "standing" },
    { key: "y", need: "yes", rederive: "ls" },
  ];
  // The suffix of a repeated key depends on the lines above it.
  const facts = (ledger) => linesOf(ledger).map((line) => ({ ...line, key: line.key.replace(/~\d+$/, "") }));
  fc.assert(
    fc.property(mutated, fc.oneof(fc.nat(), fc.constantFrom(...drafts)), (text, step) => {
      const before = parseLedger(text, legal).unwrapOr(undefined);
      fc.pre(before !== undefined && linesOf(before).length > 0);
      const target = typeof step === "number" && linesOf(before)[step % linesOf(before).length];
      const result = target
        ? retire(before, target.key, { by: target.source ?? "operator" }, NOW, legal)
        : record(before, { ...step, text: "Changed -->", by: "operator" }, NOW, legal);
      fc.pre(result.isOk());
      const { ledger, line } = result.value;
      const saved = renderLedger(ledger);
      expect(facts(parse(saved, legal))).toEqual(facts(ledger));
      const key = (target || line).key;
      const others = (some) => linesOf(some).filter((other) => other.key !== key);
      expect(others(ledger)).toEqual(others(before));
      for (const block of before.sections.flatMap(({ blocks }) => blocks)) {
        if (block.line?.key !== key) expect(saved).toContain(block.raw);
      }
    }),
    runs(300),
  );
});

test("no sequence of operations removes or rewrites an exempt line without its source's word", () => {
  const step = fc.record({
    retiring: fc.boolean(),
    knowsRules: fc.boolean(),
    draft: fc.constantFrom(ban, trap, hold, mechanism, board, { text: "x", kind: "standing", need: "yes" }),
    key: fc.constantFrom("no-rollback", "cache", "hold", "free"),
    by: fc.constantFrom(undefined, "agent", "operator", "Counsel"),
    source: fc.constantFrom(undefined, "agent"),
    withdrawal: fc.boolean(),
  });
  const start = textOf(
    [ban, trap, hold].map((draft) => ({ ...draft, source: "counsel" })),
    legal,
  );
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let text = start;
      for (const { retiring, knowsRules, draft, ...rest } of steps) {
        const rules = knowsRules ? legal : undefined;
        const ledger = parse(text, rules);
        const result = retiring
          ? retire(ledger, rest.key, rest, NOW, rules)
          : record(ledger, { ...draft, ...rest }, NOW, rules);
        if (result.isOk()) text = renderLedger(result.value.ledger);
      }
      expect(linesIn(text).filter(({ key }) => key !== "free")).toEqual(linesIn(start));
    }),
    runs(60),
  );
});

test("every superseded byte is in exactly one of the retired lines and the archive, however prunes fail", async () => {
  const step = fc.oneof(
    hostile.map((text) => ({ text })),
    fc.constantFrom("sound", "short", "changed", "unwritable", "interrupted"),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 20, size: "max" }), async (steps) => {
      let ledger = ledgerOf([mechanism]);
      let retired = "";
      let unsaved = false;
      const days = new Map();
      const superseded = [];
      for (const [index, step] of [...steps, "sound"].entries()) {
        if (typeof step === "object") {
          const next = add(
            ledger,
            { ...mechanism, need: "yes", text: `${index}${step.text}` },
            undefined,
            NOW + index * 2e7,
          );
          ledger = next.ledger;
          for (const _ of ["once", "again after a crash"])
            retired = appendRetired(retired, next.retired)._unsafeUnwrap();
          superseded.push(`${next.retired[0].raw}\n`);
        } else {
          let writes = 0;
          const write = async (day, text) => {
            if (step === "unwritable") throw new Error("read-only");
            const spoilt = { short: text.slice(0, text.length / 2), changed: text.replace("retry", "retrx") }[
              step
            ];
            days.set(day, writes++ === 0 ? (spoilt ?? text) : text);
          };
          const pruned = await prune(retired, { read: async (day) => days.get(day), write });
          if (pruned.isOk() && step !== "interrupted") retired = pruned.value.retired;
          unsaved = pruned.isErr() || step === "interrupted";
        }
        const kept = [...days.values(), retired].flatMap((text) =>
          parseHistory(text, "")
            ._unsafeUnwrap()
            .entries.map((entry) => readEntry(entry).raw),
        );
        expect((unsaved ? [...new Set(kept)] : kept).toSorted()).toEqual(superseded.toSorted());
      }
    }),
    runs(60),
  );
});

test("a bounded read is within its limit, and accounts for every line", () => {
  fc.assert(
    fc.property(hostileDrafts, fc.nat(1500), (drafts, maxBytes) => {
      const read = boundedRead(ledgerOf([...drafts, trap, mechanism]), NOW, { maxBytes });
      expect(Buffer.byteLength(read.text)).toBeLessThanOrEqual(maxBytes);
      expect([...read.lines.map(({ key }) => key), ...read.omitted]).toEqual(["a", "cache", "retry", "b"]);
      expect(read.safeToAct).toBe(!read.omitted.includes("cache"));
    }),
    runs(100),
  );
});
