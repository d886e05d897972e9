import { orThrow, WatchError } from "@watch/core";
import { count, quote, validate } from "@watch/core/internal";
import * as z from "zod/mini";

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const QUOTED = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
/** In a page's braces: a label, or a metric's name in quotes. */
const LABEL = new RegExp(String.raw`\s*(?:(\w+)(?=\s*=)|${QUOTED})\s*(?:=\s*${QUOTED}\s*)?,?`, "gsy");
/** The same in a selector, where quotes may be left out and `*` asks for a family. */
const MATCHER = new RegExp(
  String.raw`\s*(?:(\*)|(?:([\w.]+)(?=\s*=)|${QUOTED})(?:\s*=\s*(?:${QUOTED}|([\w.:/-]+)))?)\s*(?:,|$)`,
  "gsy",
);
const definitionSchema = z.object({
  metric: z
    .string()
    .check(
      z.regex(/^[^\s{}"](?:[^{}"]*[^\s{}"])?$/, 'expected a bare name, such as "up". Give labels apart'),
    ),
  labels: z.record(z.string(), z.string()),
});

interface Sample {
  labels: Map<string, string>;
  value: number | string;
}

/**
 * A `select` that reads one sample out of Prometheus text. `labels` need only tell it from the others.
 * What a JSON number cannot hold is text: `"NaN"`, `"+Inf"`, `"-Inf"`, or an integer past 2^53.
 * No match, or several, is a failed poll.
 *
 * @example http("http://localhost:9100/metrics", { select: prometheus("queue_depth", { queue: "mail" }) })
 */
export function prometheus(
  metric: string,
  labels: Readonly<Record<string, string>> = {},
): (text: unknown) => number | string {
  const find = finder(metric, labels);
  return (text) => {
    const matches = find(text);
    if (matches.length > 1) throw new Error(tooMany(metric, matches[0], matches));
    return matches[0].value;
  };
}

/**
 * A `select` that reads every series of a metric that has these labels. Each value is keyed by the series' other
 * labels, as in `instance=a,job=api`, so a change names its series. No match is a failed poll.
 */
function prometheusFamily(
  metric: string,
  labels: Readonly<Record<string, string>> = {},
): (text: unknown) => Record<string, number | string> {
  const find = finder(metric, labels);
  return (text) => {
    const family = new Map<string, number | string>();
    for (const sample of find(text)) {
      const telling = [...sample.labels].filter(([name, is]) => is !== "" && !Object.hasOwn(labels, name));
      const pairs = telling.map((pair) => pair.map(quotedIfNeeded).join("="));
      const key = pairs.sort().join(",") || metric;
      if (family.has(key)) throw new Error(`The series ${quote(key)} is there twice. Mend the exporter.`);
      family.set(key, sample.value);
    }
    return Object.fromEntries(family);
  };
}

const quotedIfNeeded = (word: string) => (/[,="]/.test(word) ? JSON.stringify(word) : word);

/**
 * The `select` for a selector as it is typed: `up{job="api"}` or `{"http.requests"}` for one sample, and with a `*`
 * among the labels, as in `up{*}`, for the family. A wrong selector throws.
 *
 * @example http("http://localhost:9100/metrics", { select: metric('up{job="api",*}') })
 */
export function metric(
  selector: string,
): (text: unknown) => number | string | Record<string, number | string> {
  const [, bare = "", list = ""] = /^([a-z_:][\w:.]*)?\s*(?:\{(.*)\})?$/is.exec(selector.trim()) ?? [];
  const names = bare === "" ? [] : [bare];
  const labels = new Map<string, string>();
  let select: typeof prometheus | typeof prometheusFamily = prometheus;
  let end = 0;
  const plain = (escaped: string) => escaped.replace(/\\(.)/gs, (_, mark) => (mark === "n" ? "\n" : mark));
  for (const [whole, star, word, quoted = "", quotedValue, value = quotedValue] of list.matchAll(MATCHER)) {
    if (star) select = prometheusFamily;
    else if (value === undefined) names.push(plain(quoted));
    else labels.set(word ?? plain(quoted), plain(value));
    end += whole.length;
  }
  const [name] = names;
  if (name !== undefined && names.length === 1 && list.slice(end).trim() === "")
    return select(name, Object.fromEntries(labels));
  const forms = 'up or up{job="api"}, or up{*} for every series';
  throw new WatchError("bad-probe", `${quote(selector)} is not a metric. Write it like ${forms}.`);
}

function finder(metric: string, labels: Readonly<Record<string, string>>) {
  const definition = orThrow(validate(definitionSchema, { metric, labels }, "bad-probe", "prometheus"));
  const wanted = Object.entries(definition.labels);
  return (text: unknown): [Sample, ...Sample[]] => {
    if (typeof text !== "string") throw new Error("This is not Prometheus text. Point at the metrics page.");
    const samples = samplesOf(metric, text);
    const [first, ...rest] = samples.filter((one) => wanted.every(([name, is]) => labelOf(one, name) === is));
    if (!first) throw new Error(noMatch(metric, samples));
    return [first, ...rest];
  };
}

/** To Prometheus, an empty label and an absent one are the same. */
function labelOf({ labels }: Sample, name: string): string {
  return labels.get(name) ?? "";
}

function noMatch(metric: string, samples: Sample[]): string {
  if (samples.length === 0) {
    return `There is no metric ${metric}. Give its whole name, with any suffix such as _total or _count.`;
  }
  const some = samples.slice(0, 3).map(({ labels }) => JSON.stringify(Object.fromEntries(labels)));
  return `No sample of ${metric} has those labels. Choose from its own, such as ${some.join(" or ")}.`;
}

function tooMany(metric: string, first: Sample, matches: Sample[]): string {
  const names = [...new Set(matches.flatMap(({ labels }) => [...labels.keys()]))];
  const telling = names.filter((name) =>
    matches.some((other) => labelOf(other, name) !== labelOf(first, name)),
  );
  const example = JSON.stringify(Object.fromEntries(telling.map((name) => [name, labelOf(first, name)])));
  const fix =
    telling.length > 0
      ? `Add labels, such as ${example}, or read them all with ${metric}{*}`
      : "They repeat one series: mend the exporter";
  return `${count(matches.length, "sample")} of ${metric} match. ${fix}.`;
}

function samplesOf(metric: string, text: string): Sample[] {
  const quoted = JSON.stringify(metric);
  return text.split("\n").flatMap((untrimmed) => {
    const line = untrimmed.trim();
    const isBare = line.startsWith(metric) && /[\s{]/.test(line.charAt(metric.length));
    if (!isBare && !(line.startsWith("{") && line.includes(quoted))) return [];
    const {
      name = metric,
      labels,
      rest,
    } = parseBraces(isBare ? line.slice(metric.length).trimStart() : line);
    if (name !== metric) return [];
    const [word = ""] = rest.trim().split(/\s/, 1);
    const value = parseValue(word);
    if (value !== undefined) return { labels, value };
    throw new Error(`${quote(line)} is not a Prometheus sample. Point at the metrics page.`);
  });
}

/** A metric whose name needs quotes has it inside the braces. */
function parseBraces(text: string): { name?: string | undefined; labels: Map<string, string>; rest: string } {
  const labels = new Map<string, string>();
  if (!text.startsWith("{")) return { labels, rest: text };
  const plain = (escaped: string) =>
    escaped.replace(/\\([\\"n])/g, (_, mark: string) => (mark === "n" ? "\n" : mark));
  let name: string | undefined;
  let end = 1;
  for (const [whole, word, quoted = "", value] of text.slice(1).matchAll(LABEL)) {
    if (value === undefined) name = word ? name : plain(quoted);
    else labels.set(word ?? plain(quoted), plain(value));
    end += whole.length;
  }
  return { name, labels, rest: /^\s*\}(.*)/s.exec(text.slice(end))?.[1] ?? "" };
}

function parseValue(word: string): number | string | undefined {
  if (/^[+-]?nan$/i.test(word)) return "NaN";
  if (/^[+-]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? "-Inf" : "+Inf";
  if (!NUMBER.test(word)) return undefined;
  const value = Number(word);
  const fits = /[.e]/i.test(word) ? Number.isFinite(value) : Number.isSafeInteger(value);
  return fits ? value : word;
}
