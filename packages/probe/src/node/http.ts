import { failedReading, orThrow, type Reading } from "@watch/core";
import { formatTime, HOUR, messageOf, SECOND, validate } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import * as z from "zod/mini";
import { LazyContext, type OnCutoff, type PollContext, type Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, type Shape, shapeFields, shapeReading } from "../shape.ts";
import { type Content, contentValue, toContent, toText } from "./content.ts";
import { currentAgent, limitConcurrency, mayKeepAlive } from "./http-connections.ts";
import {
  buildRequest,
  checkHeader,
  type FromEnv,
  parseUrl,
  type RequestDefinition,
  requestFields,
  settingSchema,
  settingValue,
} from "./http-request.ts";
import { fetchReply, type Reply, type Request } from "./http-transport.ts";
import { type Hide, hideInContent, publicUrl } from "./secrets.ts";

/** What an HTTP probe's `select` and `healthy` are given beside the body. */
export interface HttpFacts {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  /** The body, unparsed. */
  readonly text: string;
}

export interface HttpOptions<Value = unknown> extends ProbeOptions<unknown, Value, HttpFacts> {
  /** Default: `"GET"`. */
  method?: string | undefined;
  body?: string | undefined;
  /** Their values are kept out of readings and errors, even where the server echoes them. */
  headers?: Readonly<Record<string, string | FromEnv>> | undefined;
}

/**
 * A probe whose state is a reply's body and status. Any status is a reading; no reply, a redirect to
 * another origin, or over 16 MiB is a failed poll. A JSON body is parsed, with any integer too large
 * for a number kept as a string. It honours ETags, `Retry-After` and the proxy variables.
 *
 * @example http("https://ci.example.com/deploy", { headers: { authorization: { env: "CI_TOKEN", prefix: "Bearer " } } })
 */
export function http<Value = unknown>(
  url: string | FromEnv,
  options: HttpOptions<Value> = {},
): Probe<NoInfer<Value>> {
  const address = orThrow(validate(settingSchema, url, "bad-probe", "http: the URL"));
  const shown =
    typeof address === "string" ? publicUrl(parseUrl(address, "http: the URL")) : `$${address.env}`;
  const schema = z.strictObject({ ...shapeFields<unknown, HttpFacts>(), ...requestFields });
  const definition = { ...orThrow(validate(schema, options, "bad-probe", "http")), url: address };
  const { method, headers, timeout, source = `${method} ${shown}` } = definition;
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value === "string") checkHeader(name, value.trim());
  }

  const fromEnv = Object.values(headers).filter((setting) => typeof setting !== "string");
  let href: string | undefined;
  let current: { values: string; read: Probe<Value>["read"] } | undefined;
  return {
    source,
    timeout,
    ...healthOf(definition),
    async read(context) {
      // The address is fixed once it is known. A token may change, and what was learned under the old one is dropped.
      href ??= settingValue(address);
      const values = fromEnv.map(settingValue).join("\n");
      if (current?.values !== values)
        current = { values, read: reader<Value>({ ...definition, href }, source) };
      return current.read(context);
    },
  };
}

function reader<Value>(definition: RequestDefinition & Shape<unknown, HttpFacts>, source: string) {
  const { request, hide } = buildRequest(definition);
  const safe = hide ?? ((text: string) => text);
  const ask = openSession(request, hide);
  let last: { content: Content; status: number; reading: Reading<Value> } | undefined;

  return async (context: PollContext): Promise<Reading<Value>> => {
    const at = context.now;
    try {
      const { reply, content } = await ask(at, LazyContext.onCutoff(context));
      const { status } = reply;
      if (last?.content === content && last.status === status) return { ...last.reading, at: formatTime(at) };

      const facts = {
        status,
        text: content.text,
        get headers() {
          return Object.fromEntries(
            Object.entries(reply.headers).map(([name, value]) => [name, safe(value)]),
          );
        },
      };
      const taken = { source, at, status };
      const reading: Reading<Value> = await shapeReading(definition, contentValue(content), facts, taken);
      if (!reading.measured) return failedReading(safe(`${reading.error} (HTTP ${status})`), taken);
      // A `select` or a `healthy` may look at the headers or the time, so it runs even on an unchanged body.
      if (!definition.select && !definition.healthy) last = { content, status, reading };
      return reading;
    } catch (thrown) {
      return failedReading(safe(messageOf(thrown)), { source, at });
    }
  };
}

export interface Fetched {
  reply: Reply;
  /** Free of the request's secrets. The same object for as long as the body is unchanged. */
  content: Content;
}

/** Repeats one request, honouring `Retry-After` and reusing the parsed body while it is unchanged. */
export function openSession(request: Request, hide: Hide | undefined) {
  let agent: Dispatcher | undefined;
  let last: (Fetched & { at: number; until: number }) | undefined;

  return async (now: number, onCutoff: OnCutoff): Promise<Fetched> => {
    const known = last;
    // A wait that began in the future means that the clock has gone back, and it holds nothing up.
    if (known && known.at <= now && now < known.until) return known;
    agent ??= await currentAgent();
    const connection = { agent, onCutoff, keepAlive: mayKeepAlive(request.origin, now) };
    const reply = await limitConcurrency(() => fetchReply(request, connection, known?.reply));
    const content = known && sameBody(known.reply, reply) ? known.content : contentOf(reply, hide);
    const fetched = { reply, content, at: now, until: now + retryDelay(reply, now) };
    // An object that lives until the next poll is costly to garbage-collect, so the old reply is kept if the new
    // one is the same.
    if (content !== known?.content || fetched.until > now || !sameVersion(known.reply, reply)) last = fetched;
    return fetched;
  };
}

function sameBody(a: Reply, b: Reply): boolean {
  return a.headers["content-type"] === b.headers["content-type"] && a.bytes.equals(b.bytes);
}

function sameVersion(a: Reply, b: Reply): boolean {
  return a.status === b.status && a.path === b.path && a.headers.etag === b.headers.etag;
}

function contentOf({ headers, bytes }: Reply, hide: Hide | undefined): Content {
  const type = headers["content-type"] ?? "";
  const charset = /charset\s*=\s*["']?([\w.:-]+)/i.exec(type)?.[1];
  const content = toContent(toText(bytes, charset), /[/+]json\s*(;|$)/i.test(type));
  return hide ? hideInContent(content, hide) : content;
}

/** A date is measured against the server's own clock, where it gives one. */
function retryDelay({ status, headers }: Reply, now: number): number {
  const asked = headers["retry-after"]?.trim();
  if (!asked || (status !== 429 && status !== 503)) return 0;
  const delay = /^\d+(\.\d+)?$/.test(asked)
    ? Number(asked) * SECOND
    : parseDate(asked) - (parseDate(headers.date ?? "") || now);
  return delay > 0 ? Math.min(delay, HOUR) : 0;
}

/** Every HTTP date is in UTC, even in the old form that names no zone. */
function parseDate(text: string): number {
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
