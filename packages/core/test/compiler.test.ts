import { testCompiler } from "./compile.ts";

const PRELUDE = `
import * as z from "zod/mini";
import { createLedger, defineRules, type Line, record } from "@watch/core";
const ledger = createLedger("a");
const fields = z.object({ matter: z.string() });
const legal = defineRules({ classes: { "legal-hold": { kind: "standing", exempt: true, fields } } });
const reviews = defineRules({ classes: { review: { kind: "situational" } } });
const all = defineRules({ extends: [legal, reviews], classes: { own: { kind: "standing" } } });
declare const line: Line;
`;
const offer = (draft, rules = "legal") => `record(ledger, { key: "k", text: "t", ${draft} }, 0, ${rules});`;
const define = (members) => `defineRules({ classes: { a: { kind: "standing", fields, ${members} } } });`;

const ACCEPTED = {
  "a built-in class, or none": offer('class: "trap"', "") + offer("", "") + offer(""),
  "every class of composed rule sets": [
    'class: "legal-hold", fields: { matter: "m" }',
    'class: "review"',
    'class: "own"',
    'class: "trap"',
  ]
    .map((draft) => offer(draft, "all"))
    .join(""),
  "typed fields in recognise and forbids": define(
    'recognise: (l) => l.fields.matter.startsWith("m"), forbids: (l) => [l.fields.matter]',
  ),
  "a line narrowed by its kind":
    'if (line.kind === "standing") line.forbids; else if (line.kind === "situational") line.rederive;',
};
const REJECTED = {
  "a misspelt class": [
    offer('class: "legal-hlod"'),
    /"legal-hlod"' is not assignable.*Did you mean '"legal-hold"'/s,
  ],
  "a misspelt built-in class": [offer('class: "prohibtion"', ""), /Did you mean '"prohibition"'/],
  "a class without its rule set": [offer('class: "review"', ""), /"review"' is not assignable/],
  "no fields": [offer('class: "legal-hold"'), /Property 'fields' is missing.*matter: string/s],
  "a missing field": [offer('class: "legal-hold", fields: {}'), /Property 'matter' is missing/],
  "a field of the wrong type": [
    offer('class: "legal-hold", fields: { matter: 7 }', "all"),
    /^Type 'number' is not assignable to type 'string'\.$/,
  ],
  "a misspelt field in recognise": [
    define("recognise: (l) => l.fields.mater === 1"),
    /Did you mean 'matter'/,
  ],
  "a misspelt field in forbids": [define("forbids: (l) => [l.fields.mater]"), /Did you mean 'matter'/],
  "evidence on a standing line": [
    'if (line.kind === "standing") line.evidence;',
    /Property 'evidence' does not exist/,
  ],
  "forbids on a situational line": [
    'if (line.kind === "situational") line.forbids;',
    /Property 'forbids' does not exist/,
  ],
};

testCompiler(import.meta.url, PRELUDE, ACCEPTED, REJECTED);
