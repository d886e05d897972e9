import { err, ok, Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { writeLine } from "../markdown/write-line.ts";
import { exceedsBytes, quote } from "../text.ts";
import { formatTime, type Instant } from "../time.ts";
import { admit, type Objection } from "./admission.ts";
import { classFields, type LineClass } from "./classes.ts";
import { type Draft, type DraftBasics, type Offer, readDraft } from "./draft.ts";
import { applyEdits, type Edit } from "./edit.ts";
import { protects } from "./exemption.ts";
import { forkKind } from "./kind-fork.ts";
import { findLine, type Ledger, ledgerExceeds, MAX_LEDGER_BYTES } from "./ledger.ts";
import { copyLine, isExempt, type Line, MAX_LINE_BYTES, OPERATOR } from "./line.ts";
import { destinationOf, Refusal } from "./refusal.ts";
import type { Retired } from "./retired.ts";
import { type BuiltInClasses, builtInRules, type RuleSet } from "./rules.ts";
import { type Effect, effectOf } from "./supersede.ts";

export interface Placed {
  line: Line;
  effect: Exclude<Effect, "outdated">;
  /** Why it was admitted, and why it is of its kind. */
  reason: string;
  warnings: string[];
}

export interface Recorded extends Placed {
  ledger: Ledger;
  /** The bytes that it replaced. Keep them with `appendRetired`, before you save the ledger. */
  retired: Retired[];
}

/**
 * Offers a line to the ledger: admits it, chooses its kind, and supersedes the line with its key.
 *
 * @example record(ledger, { class: "trap", key: "cache-warm", text: "Warming the cache does not fix cold starts." }, now)
 */
export function record<
  Classes = BuiltInClasses,
  Name extends (keyof Classes & string) | undefined = undefined,
>(
  ledger: Ledger,
  draft: Draft<NoInfer<Classes>, Name>,
  now: Instant,
  rules?: RuleSet<Classes>,
): Result<Recorded, Refusal> {
  return recordDraft(ledger, draft, now, rules ?? builtInRules);
}

/** `record`, for a draft whose class is known only at run time. */
export function recordDraft(
  ledger: Ledger,
  draft: DraftBasics,
  now: Instant,
  rules: RuleSet<unknown>,
): Result<Recorded, Refusal> {
  return decideRecord((key) => findLine(ledger, key), draft, now, rules).andThen(({ edit, ...placed }) => {
    const edited = applyEdits(ledger, [edit], now, rules);
    if (!ledgerExceeds(edited.ledger, MAX_LEDGER_BYTES))
      return ok({ ...placed, ledger: edited.ledger, retired: edited.retired });
    const full = {
      code: "ledger-too-large",
      reason: "The ledger would be over the limit of 32 MiB.",
      remedy: "Retire lines first.",
    };
    return err(new Refusal(full, draft, "dropped"));
  });
}

/** All of `record` but the writing, which is left as an edit. */
export function decideRecord(
  lineAt: (key: string) => Line | undefined,
  draft: DraftBasics,
  now: Instant,
  rules: RuleSet<unknown>,
): Result<Placed & { edit: Edit }, Refusal> {
  const malformed = ({ code, message }: WatchError) =>
    new Refusal({ code, reason: message, remedy: "" }, draft, "dropped");
  const tooLong = () =>
    new Refusal(
      { code: "line-too-long", reason: "It is over the limit of 16 KiB a line.", remedy: "Shorten it." },
      draft,
      "dropped",
    );
  const read = readDraft(draft, rules);
  if (read.isErr()) return err(malformed(read.error));
  const offer = read.value;
  // JSON escapes a character as at most six, so this quick check refuses only a line that could never fit.
  if (JSON.stringify({ ...offer, lineClass: undefined }).length > 8 * MAX_LINE_BYTES) return err(tooLong());

  const refuse = (objection: Objection) =>
    err(new Refusal(objection, draft, destinationOf(objection.code === "guard" ? undefined : offer.about)));
  const admission = admit(offer, rules);
  if (!admission.admitted) return refuse(admission);
  const placement = forkKind(offer, rules);
  if (placement.isErr()) return err(malformed(placement.error));

  const old = lineAt(offer.key);
  const built = toLine(offer, placement.value.lineClass, old, now);
  if (built.isErr()) return refuse(built.error);
  const line = built.value;
  if (exceedsBytes(writeLine({ ...line, notes: old?.notes }, "\r\n", "    - "), MAX_LINE_BYTES))
    return err(tooLong());

  const effect = effectOf(old, line, now, offer.withdrawal);
  if (effect === "outdated") {
    const remedy = "If the newer line was wrong, say withdrawal: true.";
    return refuse({ code: "older-evidence", reason: "The line with its key has newer evidence.", remedy });
  }
  const objection = old && effect !== "unchanged" ? protects(old, line, offer.by) : undefined;
  if (objection) return refuse(objection);

  return ok({
    line,
    effect,
    reason: `${admission.reason} ${placement.value.reason}`,
    warnings: [...admission.warnings, ...unused(offer, line)],
    edit: {
      key: line.key,
      line: copyLine(line),
      seen: old ? copyLine(old) : null,
      by: offer.by,
      withdrawal: offer.withdrawal,
    },
  });
}

function toLine(
  offer: Offer,
  lineClass: LineClass,
  old: Line | undefined,
  now: Instant,
): Result<Line, Objection> {
  const { key, text, fields, cites } = offer;
  const { name, kind, kindName, exempt, inWakePrompt } = lineClass;
  const common = { key, class: name, text, fields, ...(kindName !== undefined && { kindName }) };
  if (kind === "record") return evidenceTime(offer, now).map((evidence) => ({ kind, ...common, evidence }));
  if (kind === "situational") {
    return Result.combine([evidenceTime(offer, now), wayToRederive(offer)]).map(([evidence, rederive]) => ({
      kind,
      ...common,
      evidence,
      rederive,
    }));
  }

  const source = offer.source ?? (old && isExempt(old) ? old.source : undefined);
  const implied =
    lineClass.forbids?.({ key, text, fields: classFields(lineClass, fields).unwrapOr(fields) }) ?? [];
  return ok({
    kind,
    ...common,
    exempt,
    inWakePrompt,
    forbids: [...new Set([...offer.forbids, ...implied])],
    ...(offer.commands.length > 0 && { commands: [...new Set(offer.commands)] }),
    ...(offer.unless !== undefined && { unless: offer.unless }),
    ...(offer.while !== undefined && { while: offer.while }),
    ...(source !== undefined && source !== OPERATOR && { source }),
    ...(cites !== undefined && { cites: typeof cites === "string" ? { path: cites } : cites }),
  });
}

function unused(offer: Offer, { kind }: Line): string[] {
  const forStanding = {
    while: offer.while,
    forbids: offer.forbids[0],
    commands: offer.commands[0],
    unless: offer.unless,
    cites: offer.cites,
    source: offer.source,
  };
  const given = Object.entries(
    kind === "standing" ? { evidence: offer.evidence, rederive: offer.rederive } : forStanding,
  );
  return given.flatMap(([name, value]) =>
    value === undefined ? [] : [`A ${kind} line has no ${name}, so that was left out.`],
  );
}

/**
 * Takes a line out of the ledger. An exempt one leaves only when `by` is its source. `by` is a label
 * for the record, not authentication.
 */
export function retire(
  ledger: Ledger,
  key: string,
  { by }: { by?: string | undefined },
  now: Instant,
  rules: RuleSet<unknown> = builtInRules,
): Result<{ ledger: Ledger; retired: Retired[] }, WatchError> {
  return decideRetire(findLine(ledger, key), key, by).map((edit) => {
    const { ledger: next, retired } = applyEdits(ledger, [edit], now, rules);
    return { ledger: next, retired };
  });
}

export function decideRetire(
  line: Line | undefined,
  key: string,
  by: string | undefined,
): Result<Edit, WatchError> {
  if (!line)
    return fail("no-such-line", `The ledger has no line with the key ${quote(key)}. Check its spelling.`);
  const objection = protects(line, null, by);
  return objection
    ? fail(objection.code, `${objection.reason} ${objection.remedy}`)
    : ok({ key, line: null, seen: copyLine(line), by });
}

/** The time of a line's evidence: the one given, else now. */
function evidenceTime({ evidence }: Offer, now: Instant): Result<string, Objection> {
  if (evidence === undefined || evidence <= +now) return ok(formatTime(evidence ?? now));
  return err({
    code: "future-evidence",
    reason: `Its evidence is in the future: it is now ${formatTime(now)}.`,
    remedy: "Give the time that it was seen, with its zone, or leave evidence out to mean now.",
  });
}

function wayToRederive({ rederive }: Offer): Result<string, Objection> {
  if (rederive !== undefined) return ok(rederive);
  return err({
    code: "no-rederive",
    reason: "It is situational, and no later pass could check it.",
    remedy: "Give rederive: the command that shows it again.",
  });
}
