import { WatchError } from "@watch/core";
import * as z from "zod";
import { retireLine, showLedger } from "../../operations/ledger.ts";
import { addLine, isMalformed } from "../../operations/ledger-add.ts";
import { LEDGER_BYTES, LEDGER_CAUTION } from "../ledger-resource.ts";
import { READS, type Session, type Tool, tool, WRITES, watchName } from "../tool.ts";

const text = (words: string) => z.string().optional().describe(words);
const question = (words: string) => z.enum(["yes", "no", "unsure"]).optional().describe(words);
const orNull = z.string().nullable();
const by = text("On whose word this is done. A prohibition changes only on its source's, so never guess.");

/** Its JSON Schema is recursive, which some hosts reject, so it is checked in the call and not advertised. */
const fieldsSchema = z.record(z.string(), z.json()).optional();

const lineSchema = z.object({
  key: z.string(),
  class: z.string(),
  kind: z.string(),
  text: z.string(),
  age: orNull,
  while: orNull,
  forbids: z.array(z.string()),
  commands: z.array(z.string()),
  unless: orNull,
  source: orNull,
  rederive: orNull,
  cites: z.object({ path: z.string() }).nullable(),
  fields: z.record(z.string(), z.unknown()),
  notes: z.array(z.string()),
});

export function ledgerTools({ project }: Session): Tool[] {
  return [
    tool("ledger_show", {
      title: "Read the ledger",
      description:
        "Read what a watch must remember, prohibitions first. Do this when you resume with no context. A standing line is a rule. A situational line is only a hint, so derive it again before you act on it.",
      hints: READS,
      input: {
        name: watchName,
        maxBytes: z
          .int()
          .min(1)
          .max(8 * LEDGER_BYTES)
          .optional()
          .describe(`Default: ${LEDGER_BYTES}.`),
      },
      output: {
        safeToAct: z.boolean().describe("If false, do not act until you have read again with more maxBytes."),
        lines: z.array(lineSchema),
        omitted: z.array(z.string()).describe("The keys that did not fit."),
      },
      watched: ["omitted"],
      caution: LEDGER_CAUTION,
      run: ({ name, maxBytes = LEDGER_BYTES }) => showLedger(project, name, { maxBytes }),
    }),

    tool("ledger_add", {
      title: "Offer a line to the ledger",
      description:
        "Record one fact that a successor with no context needs, or supersede the line with the same key. Narrative and reasoning are refused. A refusal is a normal result, with its reason, its remedy and where the line went.",
      hints: { ...WRITES, destructiveHint: true },
      input: {
        name: watchName,
        key: z.string().describe("Names the fact, such as no-rollback."),
        text: z.string().describe("The fact, in a sentence."),
        class: text(
          "prohibition, trap, mechanism, directive, board, pass, or a class of the watch's rule set.",
        ),
        member: question("Is it really one of that class?"),
        need: question("Does a successor with no context need it to resume?"),
        narrative: z.boolean().optional().describe("It argues, or is about your own reasoning."),
        kind: text("For a line of no class: standing or situational."),
        rederive: text("How to check a situational line again. It is never run."),
        evidence: text("When it was seen to be true, in ISO 8601. Default: now."),
        while: text("The watch's condition under which it binds."),
        forbids: z.array(z.string()).optional().describe("The actions that intervene must refuse."),
        commands: z
          .array(z.string())
          .optional()
          .describe('The shell commands to stop, as words, such as "kubectl delete" or "rm data".'),
        unless: z.literal("approved").optional().describe("Ask the operator instead of refusing."),
        cites: text("The file in the project that it stands on."),
        source: text("Whose word it stands on. Default: operator."),
        by,
        about: text("Where it goes if it is refused: plan or instrument."),
        fields: z.record(z.string(), z.unknown()).optional().describe("The fields of its class."),
        withdrawal: z.boolean().optional().describe("The line there now was wrong."),
      },
      output: {
        admitted: z.boolean(),
        key: z.string(),
        kind: orNull,
        class: orNull,
        effect: orNull,
        code: z.string(),
        reason: z.string(),
        remedy: z.string().optional(),
        destination: z.string(),
        warnings: z.array(z.string()),
      },
      async run({ name, fields, ...line }) {
        const result = await addLine(project, name, { ...line, fields: fieldsSchema.parse(fields) });
        if (result.admitted || !isMalformed(result)) return result;
        throw new WatchError(result.code, `${result.reason} ${result.remedy}`);
      },
    }),

    tool("ledger_retire", {
      title: "Retire a ledger line",
      description:
        "Move a line that is no longer true to the watch's history. Retire a prohibition only when its source has told you to.",
      hints: { ...WRITES, destructiveHint: true, idempotentHint: true },
      input: { name: watchName, key: z.string(), by },
      output: {
        retired: z.boolean(),
        key: z.string(),
        code: z.string().optional(),
        reason: z.string().optional(),
      },
      run: ({ name, ...line }) => retireLine(project, name, line),
    }),
  ];
}
