import { type Measured, orThrow } from "@watch/core";
import { oneLine, quote, stableJson } from "@watch/core/internal";
import { ok } from "neverthrow";
import { applyMasks, MASKED } from "../masks.ts";
import { maskFromText } from "../patterns/linear.ts";
import { sorted } from "../shape.ts";
import { block, type Cure, type Finding } from "./finding.ts";
import { alignLines, inferMask } from "./infer-mask.ts";

/** Past this, looking for a mask would take longer than the polls did. */
const MAX_SEARCHED = 256 * 1024;
/** Without one of these, a bare `9s` is more likely a duration. */
const WORDS_OF_AGE = /\b(?:ago|just now|Up|AGE)\b/;

/**
 * Says what moved between samples of one probe, and how to cure it. Nothing, if they are one state. `better` is
 * advice on reading the source another way, which comes before any mask.
 */
export function diagnoseVolatility(samples: readonly Measured[], better?: string): Finding | undefined {
  const [first] = samples;
  const other = samples.find((sample) => sample.fingerprint !== first?.fingerprint);
  if (!first || !other) return undefined;
  const opening = "The state changed between polls, so the watch would wake for noise.";

  for (const [code, name] of [
    ["exit", "exit code"],
    ["status", "status"],
  ] as const) {
    const odd = samples.find((sample) => sample[code] !== first[code]);
    if (!odd) continue;
    const advice = "No mask hides that: make the probe steady, or try again if the change was real.";
    return block("volatile", `${opening} The ${name} moved: ${first[code]} → ${odd[code]}. ${advice}`);
  }

  const values = samples.map(({ value }) => value);
  for (const { cure, names } of candidates(values, first.text.length <= MAX_SEARCHED)) {
    const cured = applyCure(values, cure);
    if (!cured || new Set(cured.map((value) => orThrow(stableJson(value)))).size > 1) continue;
    const shown = showMove(first.text, other.text, cure.sort ? "many" : "one");
    const left = stringsOf(cured[0]).join("").replaceAll(MASKED, "");
    const caveat =
      "mask" in cure && typeof first.value === "string" && !/[\p{L}\p{N}]/u.test(left)
        ? " Masking it leaves nothing of the state, so a better cure is to probe something else."
        : "";
    const message = `${opening} What moved is ${names}: ${shown}.${caveat} ${better ? `${better} Or, to` : "To"} ignore it, add ${flagsOf(cure)}`;
    return { ...block("volatile", message), cure };
  }
  const shown = showMove(first.text, other.text, "one");
  if (better) return block("volatile", `${opening} What moved: ${shown}. ${better}`);
  const advice = "No mask or sort was found that cures it. Try again if the change was real";
  return block(
    "volatile",
    `${opening} What moved: ${shown}. ${advice}, or pick the steady part with --select.`,
  );
}

/** The mildest first. */
function* candidates(values: unknown[], search: boolean): Generator<{ cure: Cure; names: string }> {
  yield { cure: { sort: true }, names: "the order" };
  if (!search) return;
  yield { cure: { mask: "calendar-dates" }, names: "a date" };
  // An age changes its form as it grows, which a mask inferred from two seconds of it would miss.
  if (values.flatMap(stringsOf).some((text) => WORDS_OF_AGE.test(text)))
    yield { cure: { mask: "relative-ages" }, names: "an age" };
  const lines = values.map((value) => stringsOf(value).flatMap((text) => text.split("\n")));
  const inPlace = inferMask(lines);
  if (inPlace) yield { cure: { mask: inPlace.mask }, names: inPlace.names };
  const shuffled = inferMask(lines.map(alignLines));
  if (shuffled) yield { cure: { mask: shuffled.mask, sort: true }, names: `the order and ${shuffled.names}` };
}

/** Uses the engine and the steps that the probe itself will use. */
function applyCure(values: unknown[], cure: Cure): unknown[] | undefined {
  const masks = "mask" in cure ? maskFromText(cure.mask).map((mask) => [mask]) : ok([]);
  if (masks.isErr()) return undefined;
  const masked = values.map((value) => applyMasks(value, masks.value));
  if (!cure.sort) return masked;
  const sortable = masked.every((value) => typeof value === "string" || Array.isArray(value));
  return sortable ? masked.map(sorted) : undefined;
}

/** What a mask can reach, in an order that does not depend on that of an object's keys. */
function stringsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(stringsOf);
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, item]) => stringsOf(item));
}

function flagsOf(cure: Cure): string {
  const mask = "mask" in cure ? [`--mask '${cure.mask.replaceAll("'", "'\\''")}'`] : [];
  return [...(cure.sort ? ["--sort"] : []), ...mask].join(" ");
}

/** Starts at the line of the first difference, cut so that the difference is in view. */
function showMove(before: string, after: string, lines: "one" | "many"): string {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  const from = Math.max(before.slice(0, at).lastIndexOf("\n") + 1, at - 40);
  const show = (text: string) => {
    const end = lines === "many" ? -1 : text.indexOf("\n", at + 1);
    return quote(oneLine(text.slice(from, end < 0 ? undefined : end).trim(), 80));
  };
  return `${show(before)} → ${show(after)}`;
}
