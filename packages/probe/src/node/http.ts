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
  requestFields,
  settingSchema,
  settingValue,
} from "./http-request.ts";
import { type Fetched, Session } from "./http-session.ts";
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
  const definition = orThrow(validate(optionsSchema, options, "bad-probe", "http"));
  const { method, headers, timeout, source = `${method} ${shown}` } = definition;
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value === "string") checkHeader(name, value.trim());
  }

  const fromEnv = Object.values(headers).filter((setting) => typeof setting !== "string");
  let href: string | undefined;
  let values: string | undefined;
  let reader: Reader<Value> | undefined;
  return {
    source,
    timeout,
    ...healthOf(definition),
    read(context) {
      try {
        // The address is fixed once it is known. A token may change, and what was learned under the old one is dropped.
        href ??= settingValue(address);
        const current = fromEnv.length === 0 ? "" : fromEnv.map(settingValue).join("\n");
        if (!reader || current !== values)
          reader = new Reader(definition, buildRequest({ url: address, href, ...definition }), source);
        values = current;
        return reader.read(context);
      } catch (thrown) {
        return Promise.reject(thrown);
      }
    },
  };
}

const optionsSchema = z.strictObject({
  ...shapeFields<unknown, HttpFacts>(),
  ...requestFields,
  expect: z.optional(expectSchema),
  pages: z.optional(z.int().check(z.gte(1))),
});

interface Definition extends Shape<unknown, HttpFacts> {
  expect?: Expected | undefined;
  pages?: number | undefined;
}

const UNREAD_PAGES =
  "The reply links to a next page, which is not read, so items can be missed or seem to leave. Read every page with --pages 10 (in code, pages: 10).";

/** Turns the replies to one request into readings. */
class Reader<Value> {
  readonly #session: Session;
  readonly #safe: Hide;
  #last: { body: Body; link: string | undefined; reading: Reading<Value>; former?: Reading } | undefined;

  constructor(
    private readonly definition: Definition,
    { request, hide }: ReturnType<typeof buildRequest>,
    private readonly source: string,
  ) {
    this.#session = new Session(request, hide, definition.pages);
    this.#safe = hide ?? String;
  }

  async read(context: PollContext): Promise<Reading<Value>> {
    try {
      const fetched = await this.#session.ask(context.now, LazyContext.onCutoff(context));
      this.#checkStatus(fetched);
      const reading = this.#unchanged(fetched) ?? (await this.#readingOf(fetched, context));
      return fetched.reused && reading.measured ? { ...reading, reused: true } : reading;
    } catch (thrown) {
      return failedReading(this.#safe(messageOf(thrown)), { source: this.source, at: context.now });
    }
  }

  #checkStatus({ reply: { status }, body }: Fetched): void {
    const { expect } = this.definition;
    if (!expect || expect.accepts(status)) return;
    const said = /^\s*(<|$)/.test(body.text) ? "" : ` It said: ${oneLine(body.text, 200)}`;
    throw new Error(`The server answered ${status}, and ${expect.text} was expected.${said}`);
  }

  /** The last reading again. A `select` or a `healthy` may look at the headers or the time, so it runs even on an unchanged body. */
  #unchanged({ reply, body, at }: Fetched): Reading<Value> | undefined {
    const { select, healthy } = this.definition;
    const last = this.#last;
    if (select || healthy || last?.body !== body || last.link !== reply.headers.link) return undefined;
    return { ...last.reading, at: formatTime(at) };
  }

  async #readingOf(fetched: Fetched, { wantsFormer }: PollContext): Promise<Reading<Value>> {
    const { definition, source } = this;
    const { reply, body, at } = fetched;
    const { status, headers } = reply;
    const known = this.#last?.body === body ? this.#last : undefined;
    const shape = (content: Content, how: Shape<unknown, HttpFacts>) =>
      shapeReading<Value, unknown, HttpFacts>(
        how,
        contentValue(content),
        factsOf(content, fetched, this.#safe),
        { source, at, status },
      );

    let reading = await shape(body, definition);
    if (!reading.measured) {
      const page = `The server answered ${status} with an error page.`;
      throw new Error(body.isErrorPage ? page : `${reading.error} (HTTP ${status})`);
    }
    if (definition.pages === undefined && nextLink(reply) !== undefined)
      reading = { ...reading, warnings: [UNREAD_PAGES] };
    // Without a `select` the reading is kept, perhaps for another watch, so it must be whole.
    const formerBody =
      body.former && definition.select && wantsFormer?.() === false ? undefined : body.former;
    const former =
      formerBody && (known?.former ?? (await shape(formerBody, { ...definition, healthy: undefined })));
    reading = body.isErrorPage
      ? { ...reading, fingerprint: `error-page:${status}`, formerly: `:${status}` }
      : withFormer(reading, former);
    if (former || !(definition.select || definition.healthy))
      this.#last = { body, link: headers.link, reading, ...(former && { former }) };
    return reading;
  }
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
