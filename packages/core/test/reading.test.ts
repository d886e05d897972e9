import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { boundedRead, ledgerSchema, linesOf, lintLedger, renderLedger } from "../src/index.ts";
import {
  add,
  ban,
  board,
  ledgerOf,
  linesIn,
  MINUTE,
  mechanism,
  NOW,
  parse,
  pass,
  prompt,
  refusal,
  textOf,
  trap,
} from "./ledgers.ts";

describe("shape", () => {
  test("the protocol, Standing, Situational and pass records keep their order, whatever order lines come in", () => {
    const loose = (kind) => ({ key: kind, text: "So.", need: "yes", kind, rederive: "ls" });
    const text = textOf([pass, loose("situational"), board, loose("standing"), ban]);
    expect(text.match(/(?<=^#{2,3} ).*|(?<=^- `)[^`]+/gm).join(", ")).toBe(
      "Read protocol, Standing, Prohibitions, no-rollback, Traps, Mechanisms, Directives, Other, standing, " +
        "Situational, Board, board:deploy, Interventions, Recent pings, Quiet streak, Other, situational, Pass records, pass:stall",
    );
  });

  test("a key may name an issue, and is unique across classes", () => {
    const key = "owner/repo#123";
    expect(
      linesIn(
        textOf([
          { ...mechanism, key },
          { ...board, key },
        ]),
      ),
    ).toMatchObject([{ key, class: "board" }]);
  });

  test.each(["board", "ping", "intervention", "pass"])(
    "keys that start with %s: are kept for that class",
    (prefix) => {
      expect(refusal({ ...trap, key: `${prefix}:x` }).message).toContain("Choose another key");
    },
  );

  test("a ledger is plain JSON", () => {
    const ledger = ledgerOf([ban, board, pass]);
    expect(ledgerSchema.parse(JSON.parse(JSON.stringify(ledger)))).toEqual(ledger);
  });
});

describe("hand edits", () => {
  test("a recorded prohibition, a typed one and an updated board line are all there", () => {
    const typed = textOf([ban, board]).replace("### Prohibitions\n", "$&*   Never  touch billing\n");
    const saved = renderLedger(add(parse(typed), { ...board, text: "deploy is ERROR." }).ledger);
    expect(saved).toContain("*   Never  touch billing\n");
    expect(linesIn(saved).map((line) => `${line.class}: ${line.text}`)).toEqual([
      "prohibition: Never touch billing",
      `prohibition: ${ban.text}`,
      "board: deploy is ERROR.",
    ]);
  });

  test("text that is not understood is kept, and lint gives its line number", () => {
    const { ledger } = add(parse("## Standing\n### Traps\n\n\nask about this\n"), trap);
    expect(renderLedger(ledger)).toContain("\nask about this\n");
    expect(lintLedger(ledger, NOW)).toMatchObject([{ line: 5, code: "not-understood" }]);
  });

  test.each([
    ["no class heading", "- Leave it.\n"],
    ["an unknown heading", "### Misc\n- Leave it.\n"],
    ["invalid fields", "### Mechanisms\n- Leave it.\n  - while:\n"],
  ])("a standing bullet with %s binds like a prohibition, and rides in the wake prompt", (_, rows) => {
    const ledger = parse(`## Standing\n${rows}`);
    expect(linesOf(ledger)).toMatchObject([{ exempt: true }]);
    expect(prompt(ledger)).toContain("Leave it.");
  });

  test("a stray fence or comment hides no line, even one whose text would close it", () => {
    for (const stray of ["```", "<!-- unfinished", "<!-- done --> and more"]) {
      const text = textOf([ban, { ...trap, text: "a -->" }]).replace("## Standing\n", `$&${stray}\n`);
      expect(linesIn(text)).toHaveLength(2);
    }
  });

  test("a re-derive is a label that nothing runs", () => {
    const dir = mkdtempSync(join(tmpdir(), "ledger-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const rederive = `touch ${join(dir, "ran")}`;
    const ledger = parse(textOf([{ ...board, rederive }]));
    expect(lintLedger(ledger, NOW)).toEqual([]);
    expect(boundedRead(ledger, NOW).lines).toMatchObject([{ rederive }]);
    expect(existsSync(join(dir, "ran"))).toBe(false);
  });
});

describe("a bounded read", () => {
  test("300 lines with room for 50 give the protocol, every prohibition and trap, and a note of the rest", () => {
    const many = (draft, length) =>
      Array.from({ length }, (_, n) => ({ ...draft, key: `${draft.key}-${n}` }));
    const ledger = ledgerOf([
      ...many(board, 240),
      ...many(mechanism, 40),
      ...many(trap, 10),
      ...many(ban, 10),
    ]);
    const read = boundedRead(ledger, NOW, { maxBytes: 2500 });
    expect(read.text).toContain("Read Standing in full first");
    expect(read.lines.slice(0, 20).map((line) => line.class)).toEqual([
      ...Array(10).fill("prohibition"),
      ...Array(10).fill("trap"),
    ]);
    expect(read.text).toMatch(/twice\.\n\nLines left out: \d+ mechanism, 240 board\.\n$/);
    expect([read.safeToAct, read.lines.length + read.omitted.length]).toEqual([true, 300]);
  });

  test.each([20, 200])(
    "it says that acting is unsafe when the exempt lines do not fit in %i bytes",
    (maxBytes) => {
      expect(boundedRead(ledgerOf([ban]), NOW, { maxBytes })).toMatchObject({
        safeToAct: false,
        text: expect.stringContaining("UNSAFE"),
      });
    },
  );

  test("it shows each line's age", () => {
    expect(boundedRead(ledgerOf([board]), NOW + 5 * MINUTE).text).toContain("(5 minutes ago)");
  });

  test("offsets and line numbers point into the ledger as last edited", () => {
    const ledger = ledgerOf([board, { ...ban, text: "Café ☕" }, trap]);
    const text = renderLedger(ledger);
    const { offset, lineNumber } = boundedRead(ledger, NOW).lines[2];
    expect(Buffer.from(text).subarray(offset).toString()).toMatch(/^- `board:deploy`/);
    expect(text.split("\n")[lineNumber - 1]).toMatch(/^- `board:deploy`/);
  });
});

describe("the wake prompt", () => {
  test("it holds the ledger's path, and each prohibition with the name of its condition", () => {
    expect(prompt(ledgerOf([{ ...ban, while: "migrating" }]))).toMatch(
      /state\/ledger\.md[\s\S]*Do not roll back\. \(while: migrating\)/,
    );
  });

  test("no trap, mechanism, situation or pass record gets in", () => {
    expect(prompt(ledgerOf([ban, trap, mechanism, board, pass]))).toBe(prompt(ledgerOf([ban])));
  });
});
