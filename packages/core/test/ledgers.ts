import fc from "fast-check";
import * as z from "zod/mini";
import {
  appendRetired,
  createLedger,
  defineRules,
  linesOf,
  parseLedger,
  record,
  renderLedger,
  wakePrompt,
} from "../src/index.ts";

export const NOW = Date.parse("2026-03-04T10:00:00Z");
export const MINUTE = 60_000;

/** Set `LEDGER_RUNS` to multiply the number of cases, for a deeper search. */
export const runs = (cases) => ({ seed: 7, numRuns: cases * Number(process.env.LEDGER_RUNS ?? 1) });

export const legal = defineRules({
  classes: {
    "legal-hold": {
      kind: "standing",
      exempt: true,
      fields: z.object({ matter: z.string() }),
      forbids: ({ fields }) => [`delete:${fields.matter}`],
    },
  },
});

export const ban = { class: "prohibition", key: "no-rollback", text: "Do not roll back." };
export const trap = { class: "trap", key: "cache", text: "Warming the cache does not help." };
export const mechanism = { class: "mechanism", key: "retry", text: "The queue retries twice." };
export const board = { class: "board", key: "board:deploy", text: "deploy is READY.", rederive: "ci status" };
export const pass = {
  class: "pass",
  key: "stall",
  text: "The queue stalled.",
  fields: { did: "Restarted it.", meant: "It leaks." },
};
export const hold = { class: "legal-hold", key: "hold", text: "Keep the mail.", fields: { matter: "m-7" } };

export const add = (ledger, draft, rules?, now = NOW) => record(ledger, draft, now, rules)._unsafeUnwrap();
export const ledgerOf = (drafts, rules?) =>
  drafts.reduce((ledger, draft) => add(ledger, draft, rules).ledger, createLedger("deploy", rules));
export const textOf = (drafts, rules?) => renderLedger(ledgerOf(drafts, rules));
export const parse = (text, rules?) => parseLedger(text, rules)._unsafeUnwrap();
export const linesIn = (text, rules?) => linesOf(parse(text, rules));
export const offer = (draft, rules?, ledger = createLedger("deploy", rules)) =>
  record(ledger, draft, NOW, rules);
export const refusal = (draft, rules?, ledger?) => offer(draft, rules, ledger)._unsafeUnwrapErr();

export const history = (retired) => appendRetired(undefined, retired)._unsafeUnwrap();
/** An archive in memory, which keeps what `spoil` makes of each write. */
export function archive(spoil = (text) => text) {
  const days = new Map();
  return {
    days,
    read: async (day) => days.get(day),
    write: async (day, text) => void days.set(day, spoil(text)),
  };
}

export const prompt = (ledger) => wakePrompt(ledger, { path: "state/ledger.md" });

const FRAGMENTS = [
  ..."`*_~\\[]()<>&#$|{}%!:;,\"'-+=.•–/@ \t\n\r\0\x1b\x85\u00a0\u2028\u202e\ufeff\u200b\u200d😀é漢。",
  ...[
    "\ud800",
    "\udc00",
    " ",
    " ",
    " ",
    "  ",
    "\r\n",
    "```",
    "~~~",
    "<!--",
    "-->",
    "---",
    "===",
    "<br>",
    "&amp;",
    "&#10;",
  ],
  ...[
    "\n## Standing\n",
    "\n- `forged` x",
    "\n  - while: never",
    "`a b`",
    "`k` ",
    " - ",
    " 1. ",
    " # ",
    " #tag",
    " – ",
    "while: x",
  ],
  ...[
    "a",
    "word ",
    "a_b",
    "true",
    "12",
    "1.10",
    '"q"',
    "[1]",
    "[a](b)",
    "https://example.com/a_b",
    "www.example.com",
    " (xxh64 0123456789abcdef)",
  ],
  "enough plain words to push what follows to the margin ",
];
export const hostile = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.string({ unit: fc.constantFrom(...FRAGMENTS), minLength: 1, maxLength: 14, size: "max" }),
  },
  { weight: 1, arbitrary: fc.string({ unit: "binary", minLength: 1 }) },
);
const words = hostile.filter((text) => /\S/.test(text));
const fields = fc.record({
  note: hostile,
  data: fc.oneof(fc.integer(), fc.boolean(), fc.array(hostile, { maxLength: 2 })),
});

/** A standing line and a situational one, hostile wherever text can go. */
export const hostileDrafts = fc.tuple(
  fc.record({
    class: fc.constant("prohibition"),
    key: fc.constant("a"),
    text: hostile,
    fields,
    forbids: fc.array(words, { maxLength: 2 }),
    while: words,
    source: words,
    cites: words,
  }),
  fc.record({
    class: fc.constant("board"),
    key: fc.constant("b"),
    need: fc.constant("yes"),
    text: hostile,
    fields,
    rederive: words,
  }),
);
