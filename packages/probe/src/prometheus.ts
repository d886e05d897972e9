import { orThrow } from "@watch/core";
import { count, quote, validate } from "@watch/core/internal";
import * as z from "zod/mini";

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const definitionSchema = z.object({
  metric: z
    .string()
    .check(z.regex(/^[a-z_:][\w:]*$/i, 'expected a bare name, such as "up". Give labels apart')),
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
  const definition = orThrow(validate(definitionSchema, { metric, labels }, "bad-probe", "prometheus"));
  const wanted = Object.entries(definition.labels);
  return (text) => {
    if (typeof text !== "string") throw new Error("This is not Prometheus text. Point at the metrics page.");
    const samples = samplesOf(metric, text);
    const matches = samples.filter((sample) => wanted.every(([name, is]) => labelOf(sample, name) === is));
    const [first] = matches;
    if (!first) throw new Error(noMatch(metric, samples));
    if (matches.length > 1) throw new Error(tooMany(metric, first, matches));
    return first.value;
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
    telling.length > 0 ? `Add labels, such as ${example}` : "They repeat one series: mend the exporter";
  return `${count(matches.length, "sample")} of ${metric} match. ${fix}.`;
}

function samplesOf(metric: string, text: string): Sample[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.startsWith(metric) && /[\s{]/.test(line.charAt(metric.length)))
    .map((line) => parseSample(line, metric));
}

function parseSample(line: string, metric: string): Sample {
  const labels = new Map<string, string>();
  let rest = line.slice(metric.length).trimStart();
  if (rest.startsWith("{")) {
    let end = 1;
    for (const found of rest.slice(1).matchAll(/\s*(\w+)\s*=\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*,?/gsy)) {
      const [whole, name = "", escaped = ""] = found;
      labels.set(
        name,
        escaped.replace(/\\([\\"n])/g, (_, mark: string) => (mark === "n" ? "\n" : mark)),
      );
      end += whole.length;
    }
    rest = /^\s*\}(.*)/s.exec(rest.slice(end))?.[1] ?? "";
  }
  const [word = ""] = rest.trim().split(/\s/, 1);
  const value = parseValue(word);
  if (value !== undefined) return { labels, value };
  throw new Error(`${quote(line)} is not a Prometheus sample. Point at the metrics page.`);
}

function parseValue(word: string): number | string | undefined {
  if (/^[+-]?nan$/i.test(word)) return "NaN";
  if (/^[+-]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? "-Inf" : "+Inf";
  if (!NUMBER.test(word)) return undefined;
  const value = Number(word);
  const fits = /[.e]/i.test(word) ? Number.isFinite(value) : Number.isSafeInteger(value);
  return fits ? value : word;
}
