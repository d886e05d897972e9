import { failedReading, orThrow, type Reading } from "@watch/core";
import type { Hide } from "@watch/core/internal";
import { DAY, formatTime, messageOf, oneLine, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { type Content, contentValue } from "../content.ts";
import { LazyContext, type PollContext, type Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, type Shape, shapeFields, shapeReading } from "../shape.ts";
import { type Expect, type Expected, expectSchema } from "./expect.ts";
import type { Body } from "./http-body.ts";
import { nextLink } from "./http-pages.ts";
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
import { type Fetched, openSession } from "./http-session.ts";
import { publicUrl } from "./secrets.ts";
import { withFormer } from "./text.ts";

/** What an HTTP probe's `select` and `healthy` are given beside the body. */
export interface HttpFacts {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  /** The body, unparsed. */
  readonly text: string;
  /** Where the redirects led, free of secrets. */
  readonly url: string;
  /** When the server's certificate expires, in ISO 8601. It is `null` over plain HTTP. */
  readonly certificateExpiresAt: string | null;
  /** The whole days that are left until then. */
  readonly certificateDaysLeft: number | null;
}

export interface HttpOptions<Value = unknown> extends ProbeOptions<unknown, Value, HttpFacts> {
  /** Default: `"GET"`. */
  method?: string | undefined;
  body?: string | undefined;
  /** Their values are kept out of readings and errors, even where the server echoes them. */
  headers?: Readonly<Record<string, string | FromEnv>> | undefined;
  /** The statuses that are readings, such as `200` or `"2xx,404"`. Any other is a failed poll. Default: all. */
  expect?: Expect | undefined;
  /** Follows `Link: rel="next"` and joins the pages. More pages than this is a failed poll. */
  pages?: number | undefined;
  /** With `false`, no redirect is followed, and the 3xx is the reading. */
  redirects?: boolean | undefined;
}

/**
 * A probe whose state is a reply's body and status. Any status is a reading; no reply, a rate limit,
 * a redirect to another host, or over 16 MiB is a failed poll. A JSON body is parsed, with any integer too
 * large for a number kept as a string. It honours ETags, `Retry-After` and the proxy variables.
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
  const schema = z.strictObject({
    ...shapeFields<unknown, HttpFacts>(),
    ...requestFields,
    expect: z.optional(expectSchema),
    pages: z.optional(z.int().check(z.gte(1))),
  });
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

interface Definition extends RequestDefinition, Shape<unknown, HttpFacts> {
  expect?: Expected | undefined;
  pages?: number | undefined;
}

const UNREAD_PAGES =
  "The reply links to a next page, which is not read, so items can be missed or seem to leave. Read every page with --pages 10 (in code, pages: 10).";

function reader<Value>(definition: Definition, source: string) {
  const { expect, pages, select, healthy } = definition;
  const { request, hide } = buildRequest(definition);
  const safe = hide ?? ((text: string) => text);
  const ask = openSession(request, hide, pages);
  let last: { body: Body; link: string | undefined; reading: Reading<Value>; former?: Reading } | undefined;

  const shape = (content: Content, fetched: Fetched, how: Shape<unknown, HttpFacts>) =>
    shapeReading<Value, unknown, HttpFacts>(how, contentValue(content), factsOf(content, fetched, safe), {
      source,
      at: fetched.at,
      status: fetched.reply.status,
    });

  async function readingOf(fetched: Fetched): Promise<Reading<Value>> {
    const { reply, body, at } = fetched;
    const { status, headers } = reply;
    if (expect && !expect.accepts(status)) {
      const said = /^\s*(<|$)/.test(body.text) ? "" : ` It said: ${oneLine(body.text, 200)}`;
      throw new Error(`The server answered ${status}, and ${expect.text} was expected.${said}`);
    }
    const known = last?.body === body ? last : undefined;
    // A `select` or a `healthy` may look at the headers or the time, so it runs even on an unchanged body.
    if (known && known.link === headers.link && !select && !healthy)
      return { ...known.reading, at: formatTime(at) };

    let reading = await shape(body, fetched, definition);
    if (!reading.measured) {
      const page = `The server answered ${status} with an error page.`;
      throw new Error(body.isErrorPage ? page : `${reading.error} (HTTP ${status})`);
    }
    if (pages === undefined && nextLink(reply) !== undefined)
      reading = { ...reading, warnings: [UNREAD_PAGES] };
    const former =
      body.former &&
      (known?.former ?? (await shape(body.former, fetched, { ...definition, healthy: undefined })));
    reading = body.isErrorPage
      ? { ...reading, fingerprint: `error-page:${status}`, formerly: `:${status}` }
      : withFormer(reading, former);
    if (former || !(select || healthy))
      last = { body, link: headers.link, reading, ...(former && { former }) };
    return reading;
  }

  return async (context: PollContext): Promise<Reading<Value>> => {
    try {
      const fetched = await ask(context.now, LazyContext.onCutoff(context));
      const reading = await readingOf(fetched);
      return fetched.reused && reading.measured ? { ...reading, reused: true } : reading;
    } catch (thrown) {
      return failedReading(safe(messageOf(thrown)), { source, at: context.now });
    }
  };
}

function factsOf({ text }: Content, { reply, at }: Fetched, safe: Hide): HttpFacts {
  const { status, origin, path, headers, certificateExpiresAt: expiry } = reply;
  return {
    status,
    text,
    certificateExpiresAt: expiry === undefined ? null : formatTime(expiry),
    certificateDaysLeft: expiry === undefined ? null : Math.floor((expiry - at) / DAY),
    get url() {
      return safe(publicUrl(new URL(origin + path)));
    },
    get headers() {
      return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, safe(value)]));
    },
  };
}
