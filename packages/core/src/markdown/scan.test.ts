import { expect, test } from "vitest";
import { linesOf, parseLedger, renderLedger } from "../index.ts";

test("a prohibition pasted with terminal colours is read, and keeps its bytes", () => {
  const text = "## Standing\n### Prohibitions\n\u001b[31m- `a` Do not.\u001b[0m\n  - forbids: restart\n";
  const ledger = parseLedger(text)._unsafeUnwrap();
  expect(linesOf(ledger)).toMatchObject([{ key: "a", text: "Do not.", forbids: ["restart"] }]);
  expect(renderLedger(ledger)).toBe(text);
});
