import { orThrow, WatchError } from "@watch/core";
import { quote, stableJson, toWatchError, validate } from "@watch/core/internal";
import { each, type Probe, prometheus } from "@watch/probe";
import { command, file, http, log } from "@watch/probe/node";
import * as z from "zod/mini";

const text = z.optional(z.string());
const setting = z.union(
  [z.string(), z.strictObject({ env: z.string(), prefix: text })],
  'expected a text, or { "env": "NAME" }',
);

const healthFields = {
  /** In CEL, over the state. */
  healthy: text,
  ping: z.optional(z.boolean()),
};

export const checkSchema = z.strictObject({
  command: text,
  url: z.optional(setting),
  file: text,
  log: text,
  /** In CEL. */
  select: text,
  /** Each the name of a ready-made mask, or an RE2 pattern. */
  mask: z.optional(z.union([z.string(), z.array(z.string())], "expected a pattern, or a list of them")),
  sort: z.optional(z.boolean()),
  ...healthFields,
  timeout: text,
  method: text,
  body: text,
  headers: z.optional(z.record(z.string(), setting)),
  /** One sample of Prometheus text, such as `up{job="api"}`. */
  metric: text,
  /** An RE2 pattern. */
  match: text,
  from: z.optional(z.enum(["end", "start"])),
  /** In CEL, where `json` is one item of the array that the check gives. */
  each: z.optional(z.strictObject({ key: z.string(), select: text, ...healthFields })),
});

/** A probe with no code. */
export type JsonCheck = z.infer<typeof checkSchema>;

const KINDS = ["command", "url", "file", "log"] as const;

/** The options that only some kinds of probe have. */
const ONLY_FOR: readonly [keyof JsonCheck, readonly string[]][] = [
  ["method", ["url"]],
  ["body", ["url"]],
  ["headers", ["url"]],
  ["metric", ["url"]],
  ["match", ["log"]],
  ["from", ["log"]],
  ["sort", ["command", "url", "file"]],
  ["each", ["command", "url", "file"]],
];

/** The engines are slow to import, so a check with no pattern or expression never does. */
const patterns = () => import("@watch/probe/patterns");

/**
 * Builds the probe that a JSON check describes. Its patterns cannot hang. A wrong one throws, named as `what`.
 *
 * @example await probeFromJson({ file: "status.json", select: "json.state" })
 */
export async function probeFromJson(json: unknown, what = "The probe"): Promise<Probe> {
  const check = orThrow(validate(checkSchema, json, "bad-probe", what));
  try {
    checkKind(check);
    const probe = await build(check);
    return check.each ? await asSet(probe, check.each) : probe;
  } catch (thrown) {
    const { code, message } = toWatchError(thrown);
    throw new WatchError(code, `${what}: ${message}`);
  }
}

function checkKind(check: JsonCheck): void {
  const [kind, ...more] = KINDS.filter((name) => check[name] !== undefined);
  if (kind === undefined || more.length > 0)
    throw new WatchError("bad-probe", 'it needs exactly one of "command", "url", "file" and "log".');
  for (const [option, kinds] of ONLY_FOR) {
    if (check[option] === undefined || kinds.includes(kind)) continue;
    throw new WatchError(
      "bad-probe",
      `"${option}" is for a ${kinds.join(" or ")}, not a ${kind}. Remove it.`,
    );
  }
}

async function build(check: JsonCheck): Promise<Probe> {
  const { url, method, body, headers, metric, match, from, sort, ping, timeout } = check;
  // A command gives text, out of which a set's array must be parsed.
  const expression = check.select ?? (check.each && "json");
  const select = expression === undefined ? undefined : (await patterns()).celSelect(expression);
  const mask = [];
  for (const source of [check.mask ?? []].flat()) mask.push(orThrow((await patterns()).maskFromText(source)));
  const code = url !== undefined ? "status" : check.command !== undefined ? "exit" : undefined;
  const healthy = await healthyFrom(check.healthy, code);

  if (check.log !== undefined) {
    const pattern = match === undefined ? undefined : orThrow((await patterns()).linearPattern(match));
    const ofLines = healthy && ((lines: readonly string[]) => healthy(lines.join("\n")));
    return log(check.log, { match: pattern, from, select, mask, healthy: ofLines, ping, timeout });
  }
  const shape = { select, mask, sort, healthy, ping, timeout };
  if (check.file !== undefined) return file(check.file, shape);
  if (url === undefined) return command(check.command ?? "", shape);
  const request = { ...shape, method, body, headers };
  const readsBody = healthy?.reads.has("text") || healthy?.reads.has("json");
  if (healthy && !readsBody && !select && !sort && mask.length === 0 && metric === undefined) {
    // Nothing here asks about the body, and most pages differ at every request, so the status is the whole state.
    const { STATUS_CODES } = await import("node:http");
    return http(url, { ...request, select: (_, { status }) => STATUS_CODES[status] ?? "" });
  }
  if (metric === undefined) return http(url, request);
  const sample = sampleOf(metric);
  return http(url, {
    ...request,
    select: (_, { text, status }) => (select ? select(sample(text), { status }) : sample(text)),
  });
}

/** `code` is the one that the probe has. Any other is null at every poll, so the verdict could never turn. */
async function healthyFrom(source: string | undefined, code?: "status" | "exit") {
  if (source === undefined) return undefined;
  const healthy = (await patterns()).celHealthy(source);
  const absent = ["status", "exit"].find((name) => name !== code && healthy.reads.has(name));
  if (absent === undefined) return healthy;
  const known = code ? `${code}, text or json` : "text or json";
  throw new WatchError("bad-expression", `"healthy" names ${absent}, and there is none here. Use ${known}.`);
}

function sampleOf(selector: string): ReturnType<typeof prometheus> {
  const [, name, list = ""] = /^([\w:]+)\s*(?:\{(.*)\})?$/s.exec(selector.trim()) ?? [];
  const labels = [...list.matchAll(/\s*(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([\w.:/-]+))\s*(?:,|$)/gsy)];
  if (
    name === undefined ||
    labels
      .map(([whole]) => whole)
      .join("")
      .trim() !== list.trim()
  )
    throw new WatchError(
      "bad-probe",
      `${quote(selector)} is not a metric. Write it like up or up{job="api"}.`,
    );
  const plain = (escaped: string) => escaped.replace(/\\(.)/gs, (_, mark) => (mark === "n" ? "\n" : mark));
  return prometheus(
    name,
    Object.fromEntries(labels.map(([, label, quoted, bare]) => [label, bare ?? plain(quoted ?? "")])),
  );
}

async function asSet(
  listing: Probe,
  { key, select, healthy, ping }: NonNullable<JsonCheck["each"]>,
): Promise<Probe> {
  const { compileCel } = await patterns();
  const ofItem = (source: string) => {
    const expression = orThrow(compileCel(source));
    return (json: unknown) =>
      orThrow(
        expression.evaluate({ json, text: typeof json === "string" ? json : orThrow(stableJson(json)) }),
      );
  };
  const keyOf = ofItem(key);
  // `each` checks at every poll that the listing is an array.
  return each(listing as Probe<readonly unknown[]>, {
    key(item) {
      const found = keyOf(item);
      if (typeof found === "string" || typeof found === "number") return found;
      throw new Error(`An item's key is ${quote(JSON.stringify(found))}. Pick a number or a text.`);
    },
    ...(select !== undefined && { select: ofItem(select) }),
    healthy: await healthyFrom(healthy),
    ping,
  });
}
