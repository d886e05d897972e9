import { describe, expect, test } from "vitest";
import { distil, linesOf, prune, renderLedger, retire } from "../src/index.ts";
import { applyEdits, QUIET_STREAK_TO_RETIRE, suggestsRetirement } from "../src/internal.ts";
import {
  add,
  archive,
  ban,
  board,
  history,
  ledgerOf,
  linesIn,
  MINUTE,
  mechanism,
  NOW,
  offer,
  parse,
  pass,
  refusal,
  textOf,
  trap,
} from "./ledgers.ts";

const LATER = NOW + MINUTE;
const failing = { ...board, text: "deploy is ERROR." };

describe("exempt lines", () => {
  test("prohibitions and traps are exempt; mechanisms and directives are not", () => {
    const ledger = ledgerOf([ban, trap, mechanism, { class: "directive", key: "d", text: "Page first." }]);
    expect(linesOf(ledger).map(({ key }) => retire(ledger, key, {}, NOW).isOk())).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });

  test.each([undefined, "runbook"])(
    "one whose source is %s leaves or changes only on that word, which is recorded",
    (source) => {
      const ledger = ledgerOf([{ ...ban, source }]);
      const by = source ?? "operator";
      expect(retire(ledger, ban.key, { by: "agent" }, NOW)._unsafeUnwrapErr().code).toBe("needs-source");
      expect(refusal({ ...ban, while: "never", source: "agent", by: "agent" }, undefined, ledger).code).toBe(
        "needs-source",
      );
      expect(add(ledger, { ...ban, text: "Never roll back.", by }).effect).toBe("superseded");
      expect(history(retire(ledger, ban.key, { by }, NOW)._unsafeUnwrap().retired)).toContain(
        `retired by ${by}`,
      );
    },
  );

  test("another class cannot take its key, even on its source's word", () => {
    expect(refusal({ ...mechanism, key: ban.key, by: "operator" }, undefined, ledgerOf([ban])).code).toBe(
      "key-taken",
    );
  });

  test("a hand edit is the operator's word, and outranks an edit decided before it", () => {
    const [seen] = linesOf(ledgerOf([ban]));
    const ledger = parse(textOf([ban]).replace(ban.text, "Never roll back."));
    const edited = applyEdits(ledger, [{ key: ban.key, line: null, seen, by: "operator" }], NOW);
    expect(edited).toMatchObject({ ledger, overruled: [{ key: ban.key }] });
  });

  test("a trap and a conditional prohibition outlast years of writes", () => {
    const ledger = ledgerOf([{ ...ban, while: "migrating" }, trap]);
    expect(linesOf(add(ledger, board, undefined, Date.parse("2046-01-01")).ledger).slice(0, 2)).toEqual(
      linesOf(ledger),
    );
  });
});

describe("supersede", () => {
  test("a changed fact is rewritten in place, its old bytes are retired, and other lines stay as found", () => {
    const below = { ...board, key: "board:queue" };
    const { ledger, retired } = add(ledgerOf([board, below]), failing);
    expect(renderLedger(ledger)).toBe(textOf([failing, below]));
    expect(renderLedger(ledger).replace(/- `board:deploy`.*\n.*\n.*\n/, retired[0].raw)).toBe(
      textOf([board, below]),
    );
  });

  test("the same fact with newer evidence is refreshed, and retires nothing", () => {
    expect(add(ledgerOf([board]), board, undefined, LATER)).toMatchObject({
      effect: "refreshed",
      retired: [],
      line: { evidence: "2026-03-04T10:01:00Z" },
    });
  });

  test("the quiet streak counts up without retiring anything", () => {
    const streak = (text) => ({ class: "quiet-streak", key: "streak", text, rederive: "status" });
    expect(add(ledgerOf([streak("1")]), streak("2"))).toMatchObject({ effect: "refreshed", retired: [] });
  });

  test("older evidence replaces newer only in a withdrawal", () => {
    const older = { ...failing, evidence: NOW - MINUTE };
    expect(refusal(older, undefined, ledgerOf([board])).code).toBe("older-evidence");
    expect(linesOf(add(ledgerOf([board]), { ...older, withdrawal: true }).ledger)).toMatchObject([
      { text: failing.text },
    ]);
  });

  test("nothing is written twice", () => {
    expect(offer(ban, undefined, ledgerOf([ban]))._unsafeUnwrap()).toMatchObject({
      effect: "unchanged",
      ledger: ledgerOf([ban]),
    });
  });

  test.each(["ping", "intervention"])("a finished %s is retired with its bytes", (name) => {
    const { ledger, retired } = retire(
      ledgerOf([{ ...board, class: name, key: `${name}:a` }]),
      `${name}:a`,
      {},
      NOW,
    )._unsafeUnwrap();
    expect(linesOf(ledger)).toEqual([]);
    expect(retired).toMatchObject([{ how: "retired", raw: expect.stringContaining(board.text) }]);
  });

  test("a note under a line survives its rewriting, and never becomes a field", () => {
    const typed =
      "## Standing\n### Mechanisms\n- `retry` Once.\n  - while: a\n  - while: b\n  - ask the team\n";
    const { ledger } = add(parse(typed), { ...mechanism, by: "operator" });
    const [line] = linesIn(renderLedger(ledger));
    expect([line.while, line.notes]).toEqual([undefined, ["while: b", "ask the team"]]);
  });
});

describe("prune", () => {
  const { retired } = add(ledgerOf([board]), failing);

  test("it moves retired lines byte for byte to a dated archive, and a repeat duplicates nothing", async () => {
    const store = archive();
    for (const _ of ["first", "repeat"]) {
      const pruned = (await prune(history(retired), store))._unsafeUnwrap();
      expect(pruned.retired).not.toContain(board.text);
      expect(store.days.get("2026-03-04").split(retired[0].raw)).toHaveLength(2);
    }
  });

  test("it succeeds when another prune adds to the archive before the read-back", async () => {
    const store = archive((text) => `${text}A later entry.\n`);
    expect((await prune(history(retired), store))._unsafeUnwrap().moved).toEqual({ "2026-03-04": 1 });
    expect(store.days.get("2026-03-04")).toContain("A later entry.");
  });

  test("each line goes to the archive of the day when it was retired", async () => {
    const next = add(ledgerOf([failing]), board, undefined, NOW + 24 * 60 * MINUTE);
    const store = archive();
    await prune(history([...retired, ...next.retired]), store);
    expect([...store.days].map(([day, text]) => [day, text.match(/deploy is \w+/g)])).toEqual([
      ["2026-03-04", ["deploy is READY"]],
      ["2026-03-05", ["deploy is ERROR"]],
    ]);
  });

  test.each([
    ["short", (text) => text.slice(0, -5)],
    ["changed", (text) => text.replace("READY", "REEDY")],
  ])("it lets nothing go when the archive reads back %s", async (_, spoil) => {
    expect((await prune(history(retired), archive(spoil)))._unsafeUnwrapErr().code).toBe("archive-mismatch");
  });
});

describe("ending a watch", () => {
  test("pass records, archived ones too, are sorted into lessons for the system, for the agent, and unsorted", async () => {
    const taught = (key, lesson) => ({ ...pass, key, text: key, fields: { ...pass.fields, lesson } });
    const { ledger, retired } = add(
      ledgerOf([taught("a", "system"), taught("b"), trap]),
      taught("a", "agent"),
    );
    const store = archive();
    await prune(history(retired), store);
    const lesson = (condition) => [{ condition, ...pass.fields, times: 1 }];
    const expected = { system: lesson("a"), agent: lesson("a"), unsorted: lesson("b") };
    expect(distil(ledger, [...store.days.values()])._unsafeUnwrap()).toEqual(expected);
    expect(distil(ledger, [...store.days.values(), history(retired)])._unsafeUnwrap()).toEqual(expected);
  });

  test("a quiet streak of 48 suggests retirement once, and a standing seat never does", () => {
    const watch = { quietStreak: 48, suggested: false, retireAfter: QUIET_STREAK_TO_RETIRE };
    const changes = [{}, { quietStreak: 47 }, { suggested: true }, { retireAfter: "never" }];
    expect(changes.map((change) => suggestsRetirement({ ...watch, ...change }))).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });
});
