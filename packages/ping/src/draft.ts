import type { Duration, Instant, Reading, WatchError } from "@watch/core";
import {
  clip,
  codeSuffix,
  fail,
  formatTime,
  parseTime,
  positiveDurationSchema,
  validate,
} from "@watch/core/internal";
import { ok, Result } from "neverthrow";
import * as z from "zod/mini";
import { keyText, type PingKey } from "./key.ts";
import { type EvidenceEntry, type Message, type Severity, severitySchema } from "./message.ts";
import type { PingRules } from "./rules.ts";

/** A figure with its subject and source, or a reading as it stands. `at` defaults to now. */
export type EvidenceDraft =
  | { subject: string; value: string | number | boolean | null; source: string; at?: Instant | string }
  | (Reading & { subject?: string });

interface Common {
  key: PingKey;
  title?: string;
  /** Default: `"warning"`. */
  severity?: Severity;
  /** Corrections to earlier claims. One is sent only if it changes the operator's decision. */
  corrections?: readonly { text: string; changesDecision: boolean }[];
  /** The key of a wider condition. While that one is open, this ping is held. */
  parent?: PingKey;
  /** Refuses a figure in the text that no evidence carries, which is otherwise a warning. */
  strict?: boolean;
  /** At least one entry. */
  evidence: readonly EvidenceDraft[];
}

export interface ReportDraft extends Common {
  report: string;
  ask?: never;
}

export interface AskDraft extends Common {
  ask: string;
  report?: never;
  stakes?: string;
  options?: readonly string[];
  recommendation?: string;
  /** After this, an answer is refused. */
  expiresIn?: Duration;
  /** What happens if nobody answers. */
  otherwise?: string;
}

export type PingDraft = ReportDraft | AskDraft;

/** A message, less what is decided when it is sent. */
export type Content = Omit<Message, "id" | "watch" | "at">;

const MAX_TEXT = 100_000;
const MAX_VALUE = 500;
const words = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(MAX_TEXT));

const epochSchema = z.number().check(z.refine((ms) => !Number.isNaN(+new Date(ms)), "is not a time"));

const evidenceDraftSchema = z.object({
  subject: z.optional(words),
  source: words,
  at: z.optional(z.union([z.string(), epochSchema, z.date()])),
  measured: z.optional(z.boolean()),
  value: z.optional(z.unknown()),
  error: z.optional(z.string()),
  exit: z.optional(z.number()),
  status: z.optional(z.number()),
  stderr: z.optional(z.string()),
  /** A board gives this with a long reading. */
  change: z.optional(z.string()),
});

const keySchema = z.custom<PingKey>(
  (key) => typeof key === "string" || (typeof key === "object" && key !== null),
  "is missing",
);

const draftSchema = z.strictObject({
  key: keySchema,
  parent: z.optional(keySchema),
  strict: z.optional(z.boolean()),
  title: z.optional(words),
  severity: z._default(severitySchema, "warning"),
  corrections: z._default(z.array(z.strictObject({ text: words, changesDecision: z.boolean() })), []),
  ask: z.optional(words),
  report: z.optional(words),
  stakes: z.optional(words),
  options: z.optional(z.array(words.check(z.maxLength(100))).check(z.maxLength(25))),
  recommendation: z.optional(words),
  expiresIn: z.optional(positiveDurationSchema),
  otherwise: z.optional(words),
  evidence: z._default(z.array(evidenceDraftSchema).check(z.maxLength(100)), []),
});

/** Checks a draft against the template, and gives what its message would say. */
export function readDraft(
  draft: PingDraft,
  now: Instant,
  rules: Pick<PingRules, "strict">,
): Result<{ content: Content; parent: string | undefined; warnings: string[] }, WatchError> {
  return validate(draftSchema, draft, "bad-ping", "The ping").andThen((parsed) => {
    const { key, parent, strict, ask, report, corrections, evidence, expiresIn, ...rest } = parsed;
    const body = ask ?? report;
    if (body === undefined || (ask !== undefined && report !== undefined)) {
      return fail("bad-ping", "A ping has either an `ask` or a `report`. Give exactly one.");
    }
    if (ask === undefined && rest.options?.length) {
      return fail("bad-ping", "A report takes no answer. Make it an `ask`, or leave out its `options`.");
    }
    if (evidence.length === 0) {
      return fail(
        "no-evidence",
        "A ping needs evidence. Add a reading from the board, or a subject, a value and a source.",
      );
    }
    const entries = Result.combine(evidence.map((entry) => readEvidence(entry, now)));
    const parentKey = parent === undefined ? ok(undefined) : keyText(parent);
    return Result.combine([keyText(key), parentKey, entries]).andThen(([key, parent, evidence]) => {
      const figures = unsourcedFigures(body, evidence).slice(0, 10);
      const warnings =
        figures.length === 0
          ? []
          : [`No evidence carries ${figures.join(", ")}. Add an entry for each figure, or leave it out.`];
      if ((strict || rules.strict) && warnings[0]) return fail("unsourced-figure", warnings[0]);
      const content: Content = {
        key,
        type: ask === undefined ? "report" : "ask",
        corrections: [...new Set(corrections.filter((one) => one.changesDecision).map(({ text }) => text))],
        body,
        ...rest,
        ...(expiresIn !== undefined && { expiresAt: formatTime(+now + expiresIn) }),
        evidence,
      };
      return ok({ content, parent, warnings });
    });
  });
}

function readEvidence(
  entry: z.infer<typeof evidenceDraftSchema>,
  now: Instant,
): Result<EvidenceEntry, WatchError> {
  const { measured, source, at = now, subject = measured === undefined ? undefined : source } = entry;
  if (subject === undefined || (measured === undefined && entry.value === undefined)) {
    return fail(
      "no-evidence",
      "Each entry of evidence needs a subject, a value and a source. Add what is missing.",
    );
  }
  const time = typeof at === "string" ? parseTime(at) : ok(+at);
  const value = Result.fromThrowable(valueText)(entry).orElse(() =>
    fail("bad-ping", "A value in the evidence cannot be written as JSON. Give a text or a number."),
  );
  return Result.combine([time, value]).map(([ms, value]) => ({ subject, value, source, at: formatTime(ms) }));
}

function valueText({
  measured,
  value,
  error,
  exit,
  status,
  stderr,
  change,
}: z.infer<typeof evidenceDraftSchema>): string {
  if (measured === false) return clip(`cannot be measured: ${error}`, MAX_VALUE);
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  const code = codeSuffix({ exit, status });
  const said = text.length > MAX_VALUE && change ? change : text;
  return (
    clip(said || "(empty)", MAX_VALUE) + code + (stderr ? ` (stderr: ${clip(stderr, MAX_VALUE / 2)})` : "")
  );
}

/** A number that stands by itself or with a unit. One inside a name, a version, a date or a time is no figure. */
const FIGURE = /(?<![\p{L}\p{N}#_.,:/@-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d_]|[.,:/-]\d)/gu;
/** A very small or large value prints with an exponent, as "1e-7", and a text may write it either way. */
const NUMBERS = [/\d+(?:,\d{3})*(?:\.\d+)?/g, /\b\d(?:\.\d+)?e[+-]\d+/g];

const toNumber = (figure: string) => Number(figure.replaceAll(",", ""));

/** The figures in a text that no entry of its evidence carries. */
export function unsourcedFigures(text: string, evidence: readonly EvidenceEntry[]): string[] {
  const carried = new Set(
    evidence
      .flatMap(({ subject, value }) => NUMBERS.flatMap((form) => `${subject} ${value}`.match(form) ?? []))
      .map(toNumber),
  );
  return [...new Set(text.match(FIGURE) ?? [])].filter((figure) => !carried.has(toNumber(figure)));
}
