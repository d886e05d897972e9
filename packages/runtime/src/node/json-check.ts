import { orThrow, WatchError } from "@watch/core";
import { quote, stableJson, toWatchError, validate } from "@watch/core/internal";
import { each, type Probe, metric as seriesOf } from "@watch/probe";
import { HTTP_FIELDS } from "@watch/probe/internal";
import { command, file, http, jsonLines, log } from "@watch/probe/node";
import * as z from "zod/mini";
import { inbox, inboxOptionsSchema } from "../model/inbox.ts";

const text = z.optional(z.string());
const code = z.union([z.number(), z.string()]);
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
  /** Events are pushed to it. */
  inbox: z.optional(
    z.union(
      [z.literal(true), inboxOptionsSchema],
      'expected true, or { "verify": "github", "standard" or "bearer", "env": "NAME" }',
    ),
  ),
  /** The visible text of this part of an HTML page. `select` then sees it as `text`. */
  css: text,
  /** Reads RSS or Atom as a set of entries. */
  feed: z.optional(z.boolean()),
  /** In CEL. */
  select: text,
  /** Each the name of a ready-made mask, or an RE2 pattern. */
  mask: z.optional(z.union([z.string(), z.array(z.string())], "expected a pattern, or a list of them")),
  sort: z.optional(z.boolean()),
  ...healthFields,
  timeout: text,
  /** The exit codes or statuses that are readings, such as 0 or "2xx,304". */
  expect: z.optional(z.union([code, z.array(code)], 'expected codes, such as 0 or "2xx,304"')),
  pages: z.optional(z.int()),
  redirects: z.optional(z.boolean()),
  method: text,
  body: text,
  headers: z.optional(z.record(z.string(), setting)),
  /** One sample of Prometheus text, such as `up{job="api"}`, or a family of them, such as `up{*}`. */
  metric: text,
  /** An RE2 pattern. */
  match: text,
  from: z.optional(z.enum(["end", "start"])),
  /** Joins a trace to its message: `true`, or an RE2 pattern for an event's first line. */
  multiline: z.optional(z.union([z.boolean(), z.string()], "expected true, or a pattern")),
  /** In CEL, where `json` is one item of the array that the check gives. */
  each: z.optional(z.strictObject({ key: z.string(), select: text, ...healthFields })),
});

/** A probe with no code. */
export type JsonCheck = z.infer<typeof checkSchema>;

const KINDS = ["command", "url", "file", "log", "inbox"] as const;

/** The options that only some kinds of probe have. */
const ONLY_FOR: readonly [keyof JsonCheck, readonly string[]][] = [
  ["method", ["url"]],
  ["body", ["url"]],
  ["headers", ["url"]],
  ["metric", ["url"]],
  ["pages", ["url"]],
  ["redirects", ["url"]],
  ["expect", ["command", "url"]],
  ["multiline", ["log"]],
  ["css", ["command", "url", "file"]],
  ["feed", ["command", "url", "file"]],
  ["match", ["log"]],
  ["from", ["log"]],
  ["sort", ["command", "url", "file"]],
  ["each", ["command", "url", "file"]],
];

/** The engines are slow to import, so a check with no pattern or expression never does. */
const patterns = () => import("@watch/probe/patterns");
const formats = () => import("@watch/probe/formats");

/** The options that another one leaves nothing to work on. */
const EXCLUDES: readonly [keyof JsonCheck, readonly (keyof JsonCheck)[]][] = [
  ["feed", ["css", "metric", "select", "sort", "each", "healthy"]],
  ["css", ["metric", "each"]],
];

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
    if (check.feed) return (await formats()).feed(probe);
    return check.each ? await asSet(probe, check.each) : probe;
  } catch (thrown) {
    const { code, message } = toWatchError(thrown);
    throw new WatchError(code, `${what}: ${message}`);
  }
}

function checkKind(check: JsonCheck): void {
  const [kind, ...more] = KINDS.filter((name) => check[name] !== undefined);
  if (kind === undefined || more.length > 0)
    throw new WatchError("bad-probe", 'it needs exactly one of "command", "url", "file", "log" and "inbox".');
  const [stray] = Object.entries(check).find(([key, value]) => key !== kind && value !== undefined) ?? [];
  if (kind === "inbox" && stray)
    throw new WatchError(
      "bad-probe",
      `"${stray}" is not for an inbox, which gives each event whole. Remove it.`,
    );
  for (const [option, kinds] of ONLY_FOR) {
    if (check[option] === undefined || kinds.includes(kind)) continue;
    throw new WatchError(
      "bad-probe",
      `"${option}" is for a ${kinds.join(" or ")}, not a ${kind}. Remove it.`,
    );
  }
  for (const [option, others] of EXCLUDES) {
    const other = others.find((name) => check[option] && check[name] !== undefined);
    if (other) throw new WatchError("bad-probe", `"${option}" does not go with "${other}". Remove one.`);
  }
}

async function build(check: JsonCheck): Promise<Probe> {
  if (check.inbox) return inbox(check.inbox === true ? {} : check.inbox);
  const { url, method, body, headers, pages, redirects, expect, from, sort, ping, timeout } = check;
  const select = await selectFrom(check);
  const mask = [];
  for (const source of [check.mask ?? []].flat()) mask.push(orThrow((await patterns()).maskFromText(source)));
  const facts = url !== undefined ? URL_FACTS : check.command !== undefined ? ["exit"] : [];
  const healthy = await healthyFrom(check.healthy, facts);

  if (check.log !== undefined) {
    const pattern = async (source: string) => orThrow((await patterns()).linearPattern(source));
    const match = check.match === undefined ? undefined : await pattern(check.match);
    const multiline = typeof check.multiline === "string" ? await pattern(check.multiline) : check.multiline;
    const ofLines = healthy && ((lines: readonly string[]) => healthy(lines.join("\n")));
    const ofLine = select && ((line: string) => select(line, {}));
    return log(check.log, { match, multiline, from, select: ofLine, mask, healthy: ofLines, ping, timeout });
  }
  const shape = { select, mask, sort, healthy, ping, timeout };
  if (check.file !== undefined) return file(check.file, shape);
  if (url === undefined) return command(check.command ?? "", { ...shape, expect });
  const request = { ...shape, method, body, headers, expect, pages, redirects };
  const readsBody = healthy?.reads.has("text") || healthy?.reads.has("json");
  if (!healthy || readsBody || select || sort || mask.length > 0) return http(url, request);
  // Nothing here asks about the body, and most pages differ at every request, so the status is the whole state.
  const { STATUS_CODES } = await import("node:http");
  return http(url, { ...request, select: (_, { status }) => STATUS_CODES[status] ?? "" });
}

type Select = (raw: unknown, facts: object) => unknown;

/** A format's reader comes first, and the expression then sees what that gave in place of the whole text. */
async function selectFrom({ select, css, metric, each }: JsonCheck): Promise<Select | undefined> {
  const expression = select === undefined ? undefined : (await patterns()).celSelect(select);
  const reader =
    css !== undefined ? (await formats()).css(css) : metric === undefined ? undefined : seriesOf(metric);
  if (!reader) return expression ?? (each && jsonLines);
  return (raw, facts) => {
    const { text = raw, ...rest }: { text?: unknown } = facts;
    const part = reader(text);
    return expression ? expression(part, rest) : part;
  };
}

const URL_FACTS = ["status", ...HTTP_FIELDS];

/** `facts` are those that the probe has. Any other is null at every poll, so the verdict could never turn. */
async function healthyFrom(source: string | undefined, facts: readonly string[] = []) {
  if (source === undefined) return undefined;
  const healthy = (await patterns()).celHealthy(source);
  const absent = [...URL_FACTS, "exit"].find((name) => !facts.includes(name) && healthy.reads.has(name));
  if (absent === undefined) return healthy;
  const known = [...facts.slice(0, 1), "text or json"].join(", ");
  throw new WatchError("bad-expression", `"healthy" names ${absent}, and there is none here. Use ${known}.`);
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
