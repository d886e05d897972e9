import { expect, test } from "vitest";
import * as z from "zod";
import { defineRules, membersOf, orThrow, parseLedger } from "../index.ts";

test("a class's members have their fields as its schema reads them, and one that does not fit is left out", () => {
  const rules = defineRules({
    classes: { hold: { kind: "standing", fields: z.object({ matter: z.string() }) } },
  });
  const text =
    "## Standing\n### Holds\n- `a` Keep it.\n  - matter: 2024\n- `b` No matter.\n### Traps\n- `c` Other.\n";
  expect(membersOf(orThrow(parseLedger(text, rules)), "hold", rules)).toMatchObject([
    { key: "a", fields: { matter: "2024" } },
  ]);
});
