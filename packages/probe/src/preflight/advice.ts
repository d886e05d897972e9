import type { Measured } from "@watch/core";
import { oneLine, quote } from "@watch/core/internal";
import { masks } from "../masks.ts";
import { type Finding, warn } from "./finding.ts";

/** A format shows itself near the start, and a short text keeps every pattern here quick. */
const SEARCHED = 64 * 1024;

const FEED = /^\s*(?:<[?!][^<>]*>\s*){0,9}<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]/;
const HTML = /^\s*<(?:[\s\S]{0,2000}<)?(?:!doctype html|html|head|body|main|div)[\s>]/i;
const METRICS =
  /^# TYPE (\S+) (?:counter|gauge|histogram|summary|untyped|unknown)$|^([a-z_][\w:]*)\{\w+=".*\} \S+$/m;
const TRACEBACK = /^Traceback \(most recent call last\):|^\s+at \S.*:\d+\)?$|^goroutine \d+ \[/m;
const AGE =
  /\b(?:\d{1,4} ?|an? |few )(?:[smhdw]|(?:sec|second|min|minute|hour|day|week|month|year)s?) ago\b|\bjust now\b|\bUp (?:\d{1,4}|About an?|Less than a) [a-z]+|(?<= {2})AGE\b/;

/** Names the option that reads a source better, where its state shows what kind of source it is. */
export function adviseOn(
  reading: Measured,
  isVolatile: boolean,
  tail: readonly string[] = [],
): Finding | undefined {
  if (reading.set) return undefined;
  if (reading.stream) return tracebackAdvice([...reading.stream.items, ...tail]);
  const text = reading.text.slice(0, SEARCHED);
  const format = typeof reading.value === "string" ? formatAdvice(text, isVolatile) : undefined;
  return format ?? (isVolatile ? undefined : slowNoiseAdvice(text, new Date(reading.at)));
}

function formatAdvice(text: string, isVolatile: boolean): Finding | undefined {
  if (FEED.test(text))
    return warn(
      "unread-format",
      "This is a feed. To wake only for new entries, with their titles, add --feed.",
    );
  if (isVolatile && HTML.test(text)) {
    const part = ["main", "article"].find((name) => new RegExp(`<${name}[\\s>]`, "i").test(text)) ?? "body";
    return warn("unread-format", `This is an HTML page. To watch only its visible text, add --css ${part}.`);
  }
  const [, typed, name = typed] = METRICS.exec(text) ?? [];
  if (name !== undefined) {
    const cure = "add --metric NAME, or --metric 'NAME{*}' for all of its series";
    return warn(
      "unread-format",
      `This is Prometheus text. To watch one metric, such as ${quote(name)}, ${cure}.`,
    );
  }
  const [first = "", second = ""] = text.split("\n", 2);
  if (![first, second].every((line) => /^\{\s*".*\}$/.test(line.trim()))) return undefined;
  const key = /"(id|name|names|key)"\s*:/i.exec(first)?.[1] ?? "FIELD";
  return warn(
    "unread-format",
    `This is JSON Lines. To follow each item by itself, add --each-key json.${key}.`,
  );
}

/** An event that has been joined already holds a line break. */
function tracebackAdvice(items: readonly string[]): Finding | undefined {
  if (!items.some((item) => !item.includes("\n") && TRACEBACK.test(item.slice(0, 1000)))) return undefined;
  return warn(
    "unread-format",
    "The log has tracebacks. To keep each whole, with its cause, add --multiline.",
  );
}

/** An age or today's date holds still for the length of a preflight, and moves later. */
function slowNoiseAdvice(text: string, now: Date): Finding | undefined {
  const age = AGE.exec(text)?.[0];
  const shown =
    age ??
    [...text.matchAll(new RegExp(masks["calendar-dates"].source, "g"))].find((found) =>
      isToday(found, now),
    )?.[0];
  if (shown === undefined) return undefined;
  const cure = `If it is noise, add --mask ${age ? "relative-ages" : "calendar-dates"}.`;
  return warn(
    "slow-noise",
    `The state has ${quote(oneLine(shown, 60))}, which may move as time passes. ${cure}`,
  );
}

/** A date that comes with a time says when something happened, and stays as it is. */
function isToday({ 0: date, index, input }: RegExpExecArray, now: Date): boolean {
  if (/^[T ]\d\d?:\d\d/.test(input.slice(index + date.length))) return false;
  const numbers: number[] = date.match(/\d+/g)?.map(Number) ?? [];
  const has = (number: number) =>
    numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1).length > 0;
  const month = now.toLocaleString("en", { month: "short" }).toLowerCase();
  return (
    has(now.getDate()) &&
    (date.toLowerCase().includes(month) || has(now.getMonth() + 1)) &&
    numbers.every((year) => year % 100 === now.getFullYear() % 100)
  );
}
