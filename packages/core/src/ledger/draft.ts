import { err, ok, Result } from "neverthrow";
import * as z from "zod/mini";
import { fail, type WatchError } from "../error.ts";
import { checkPattern } from "../guard/pattern.ts";
import { jsonSchema } from "../json.ts";
import { isFieldName, reservedField } from "../markdown/fields.ts";
import type { Reading } from "../reading.ts";
import { quote } from "../text.ts";
import { type Instant, parseTime } from "../time.ts";
import { validate } from "../validate.ts";
import { type Fields, type LineClass, PASS_CLASS } from "./classes.ts";
import { isKey, MAX_KEY_LENGTH } from "./line.ts";
import type { BuiltInClasses, RuleSet } from "./rules.ts";

export type KeeperAnswer = "yes" | "no" | "unsure";

/** What every line that is offered to the ledger can say. */
export interface DraftBasics {
  /** Names the fact. A later line with the same key supersedes this one. */
  key: string;
  text: string;
  /** Is it really one of the class that it names? Default: yes. */
  member?: KeeperAnswer;
  /** Does a successor with no context need it to resume? Default: yes for a member of a class, else unsure. */
  need?: KeeperAnswer;
  /** It argues, or its subject is the keeper's own reasoning. */
  narrative?: boolean;
  /** For a line of no class: `"standing"`, `"situational"`, or a kind that replaces them. */
  kind?: string;
  /** How to check a situational line again. It is a label, and is never run. */
  rederive?: string;
  /** When it was seen to be true, or the reading that showed it. Default: now. */
  evidence?: Instant | string | Reading;
  /** The condition under which a standing line binds. */
  while?: string;
  /** The actions or subjects that it refuses. `*` matches any run of characters. */
  forbids?: readonly string[];
  /** The commands that it refuses, as patterns of words such as `"kubectl delete"`. */
  commands?: readonly string[];
  /** Turns "never" into "ask me first": the operator's yes lets one call past it. */
  unless?: "approved";
  /** The document behind it, as a path in the project. */
  cites?: string | { path: string; hash?: string };
  /** Whose word an exempt line stands on. Default: `"operator"`. */
  source?: string;
  /** On whose word this is written. Rewriting an exempt line takes its source's. */
  by?: string;
  /** Where it belongs if the ledger refuses it: `"plan"`, `"instrument"`, or a destination of the rule set. */
  about?: string;
  /** Says that the line there now was wrong, so that older evidence may replace it. */
  withdrawal?: boolean;
}

/** A line offered to the ledger. `fields` is required where its class has a required field. */
export type Draft<
  Classes = BuiltInClasses,
  Name extends keyof Classes | undefined = keyof Classes | undefined,
> = DraftBasics & {
  class?: Name;
} & (Name extends keyof Classes
    ? Record<never, never> extends Classes[Name]
      ? { fields?: Classes[Name] }
      : { fields: Classes[Name] }
    : { fields?: Fields });

const answer = z.optional(z.enum(["yes", "no", "unsure"]));
const words = z.string().check(z.regex(/\S/, "must not be blank"));
const fieldName = z.string().check(
  z.refine(isFieldName, "a field's name is letters and digits, joined by dashes or underscores"),
  z.refine(
    (name) => !reservedField(name),
    "this name is the ledger's own. Give it beside `fields`, or rename it",
  ),
);

const draftSchema = z.strictObject({
  key: z
    .string()
    .check(
      z.refine(
        isKey,
        `must be 1 to ${MAX_KEY_LENGTH} characters, with no space or backtick, such as "no-rollback"`,
      ),
    ),
  text: z.string().check(z.minLength(1, "must not be empty")),
  class: z.optional(z.string()),
  fields: z._default(z.record(fieldName, z.optional(jsonSchema)), {}),
  member: answer,
  need: answer,
  narrative: z.optional(z.boolean()),
  kind: z.optional(z.string()),
  rederive: z.optional(words),
  evidence: z.optional(
    z.union(
      [z.string(), z.number(), z.date(), z.object({ at: z.string(), source: z.string() })],
      "must be a time or a reading",
    ),
  ),
  while: z.optional(words),
  forbids: z._default(z.array(words), []),
  commands: z._default(z.array(words), []),
  unless: z.optional(z.literal("approved", 'must be "approved"')),
  cites: z.optional(
    z.union([
      words,
      z.object({ path: words, hash: z.optional(z.string().check(z.regex(/^[0-9a-f]{16}$/))) }),
    ]),
  ),
  source: z.optional(words),
  by: z.optional(words),
  about: z.optional(z.string()),
  withdrawal: z.optional(z.boolean()),
});

/** A draft that is well formed, with its class looked up and its evidence read as a time. */
export type Offer = Omit<z.infer<typeof draftSchema>, "evidence" | "fields"> & {
  fields: Fields;
  lineClass: LineClass | undefined;
  evidence: number | undefined;
};

export function readDraft(draft: unknown, rules: RuleSet<unknown>): Result<Offer, WatchError> {
  return validate(draftSchema, draft, "bad-line", "The line").andThen(
    ({ evidence, fields: given, ...offer }) => {
      const known = [...rules.classes, PASS_CLASS];
      const lineClass = known.find(({ name }) => name === offer.class);
      if (offer.class !== undefined && !lineClass) {
        return fail(
          "unknown-class",
          `${quote(offer.class)} is not a class. Use one of: ${known.map(({ name }) => name).join(", ")}.`,
        );
      }
      const abouts = [...new Set(["plan", "instrument", ...Object.keys(rules.destinations)])];
      if (offer.about !== undefined && !abouts.includes(offer.about)) {
        return fail(
          "bad-line",
          `A line cannot be about ${quote(offer.about)}. Use one of: ${abouts.join(", ")}.`,
        );
      }

      const patterns = Result.combine(offer.commands.map(checkPattern));
      if (patterns.isErr()) return err(patterns.error);

      const key = lineClass === PASS_CLASS ? offer.key.replace(/^(pass:)?/, "pass:") : offer.key;
      const owner = /^(board|ping|intervention|pass):/.exec(key)?.[1];
      if (owner !== undefined && owner !== offer.class) {
        return fail(
          "bad-line",
          `Keys that start with "${owner}:" are for ${owner} lines. Choose another key.`,
        );
      }
      if (!isKey(key))
        return fail("bad-line", `With its prefix, the key is over ${MAX_KEY_LENGTH} characters. Shorten it.`);

      const reading = typeof evidence === "object" && "at" in evidence ? evidence : undefined;
      const fields = Object.fromEntries(
        Object.entries(given).flatMap(([name, value]) =>
          value === undefined ? [] : [[name, JSON.parse(JSON.stringify(value))]],
        ),
      );
      const rederive = offer.rederive ?? lineClass?.rederive ?? reading?.source;
      return timeOf(evidence).map((at) => ({ ...offer, key, fields, lineClass, rederive, evidence: at }));
    },
  );
}

function timeOf(evidence: z.infer<typeof draftSchema>["evidence"]): Result<number | undefined, WatchError> {
  if (evidence === undefined) return ok(undefined);
  if (typeof evidence === "string") return parseTime(evidence);
  if (typeof evidence === "object" && "at" in evidence) return parseTime(evidence.at);
  return +evidence >= 0
    ? ok(Math.floor(+evidence))
    : fail("bad-time", "The evidence is from before 1970. Give the time that it was seen.");
}
