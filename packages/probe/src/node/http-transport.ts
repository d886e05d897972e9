import type { Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";
import { codeOf, MAX_OUTPUT_BYTES, messageOf, quote } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import * as z from "zod/mini";
import type { OnCutoff } from "../probe.ts";
import { onCertificate } from "./http-certificate.ts";

const MAX_REDIRECTS = 10;
const TOO_LONG = "The body is over the limit of 16 MiB. Ask for a smaller part of it.";
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Request {
  origin: string;
  path: string;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  /** Whether they are followed. Default: they are. */
  redirects?: boolean;
}

export interface Reply {
  /** Where the redirects led. */
  origin: string;
  path: string;
  status: number;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Decompressed. */
  bytes: Buffer;
  /** Over HTTPS, in milliseconds since the epoch. */
  certificateExpiresAt: number | undefined;
}

/** How one poll's requests are sent. */
export interface Connection {
  agent: Dispatcher;
  keepAlive: boolean;
  onCutoff: OnCutoff;
}

/**
 * Gets the reply, following redirects within the origin, and from HTTP to HTTPS on the same host. If it is `known`,
 * that reply's body is reused.
 */
export async function fetchReply(first: Request, connection: Connection, known?: Reply): Promise<Reply> {
  let request = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const sent = known ? conditional(request, known) : request;
    let reply: Reply;
    try {
      reply = await exchange(sent, connection);
    } catch (thrown) {
      if (!mayRepeat(request, thrown)) throw thrown;
      reply = await exchange(sent, connection);
    }
    if (known && sent !== request && reply.status === 304) return revalidated(known, reply);
    if (first.redirects === false || !REDIRECTS.includes(reply.status)) return reply;
    const { location } = reply.headers;
    if (location === undefined) return reply;
    request = redirected(request, reply.status, location);
  }
  throw new Error(`The server redirects more than ${MAX_REDIRECTS} times. Give the final URL.`);
}

/** The request with the ETag of the known reply, if that applies to it. */
function conditional(request: Request, known: Reply): Request {
  const { etag } = known.headers;
  if (!etag || request.method !== "GET" || known.status !== 200) return request;
  if (known.path !== request.path || known.origin !== request.origin) return request;
  return { ...request, headers: Object.assign({}, request.headers, { "if-none-match": etag }) };
}

/** A server may close a kept connection just as it is used again, which says nothing of its health. */
function mayRepeat({ method }: Request, thrown: unknown): boolean {
  return thrown instanceof NoReply && thrown.dropped && (method === "GET" || method === "HEAD");
}

/** The known reply, as a 304 brings it up to date. */
function revalidated({ status, headers, bytes }: Reply, notModified: Reply): Reply {
  return { ...notModified, status, headers: { ...headers, ...withoutContent(notModified.headers) }, bytes };
}

function redirected(request: Request, status: number, location: string): Request {
  const { origin, path, method, headers } = request;
  const next = resolveLocation(location, origin + path);
  if (!next) throw new Error("The server redirects to an invalid URL.");
  if (next.origin !== origin && !isUpgrade(new URL(origin), next)) {
    const target = `${next.protocol}//${next.host}`;
    throw new Error(`Refused a redirect to another origin, ${target}. To watch that, give its URL.`);
  }
  const asGet = status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
  return {
    ...request,
    origin: next.origin,
    path: next.pathname + next.search,
    ...(asGet && { method: "GET", body: undefined, headers: withoutContent(headers) }),
  };
}

function isUpgrade(from: URL, to: URL): boolean {
  return from.protocol === "http:" && to.protocol === "https:" && from.hostname === to.hostname;
}

/** A header is read a byte to a character, so bytes beyond ASCII are escaped to go back as they came. */
export function resolveLocation(location: string, base: string): URL | undefined {
  const ascii = location.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return URL.canParse(ascii, base) ? new URL(ascii, base) : undefined;
}

/** The headers that still apply where there is no body. */
function withoutContent(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^(content-|digest$)/.test(name)));
}

function exchange(request: Request, connection: Connection): Promise<Reply> {
  return new Promise((resolve, reject) => new Exchange(request, resolve, reject).send(connection));
}

/** One request and its reply, whose body is decompressed as it arrives. The limit holds both before and after that. */
class Exchange implements Dispatcher.DispatchHandler {
  #controller: Dispatcher.DispatchController | undefined;
  #unlisten: (() => void) | undefined;
  #failure: Error | undefined;
  #certificateExpiresAt: number | undefined;
  #status = 0;
  #headers: Reply["headers"] = {};
  #inflater: Transform | undefined;
  readonly #chunks: Buffer[] = [];
  #received = 0;
  #kept = 0;

  constructor(
    private readonly request: Request,
    private readonly resolve: (reply: Reply) => void,
    private readonly reject: (error: Error) => void,
  ) {}

  send({ agent, keepAlive, onCutoff }: Connection): void {
    this.#unlisten = onCutoff((reason) => this.#fail(new Error(messageOf(reason))));
    if (this.#failure) return;
    const { origin, path, method, headers, body = null } = this.request;
    // The headers are copied because a proxy agent writes to them.
    agent.dispatch(
      { origin, path, method, body, headers: { ...headers }, reset: keepAlive ? undefined : true },
      this,
    );
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#failure) controller.abort(this.#failure);
    else if (this.request.origin.startsWith("https:")) {
      onCertificate((expiresAt) => {
        this.#certificateExpiresAt = expiresAt;
      });
    }
  }

  onResponseStart(_: unknown, status: number, received: Record<string, string | string[] | undefined>): void {
    const headers: Reply["headers"] = {};
    for (const name of Object.keys(received)) {
      const value = received[name] ?? "";
      headers[name] = typeof value === "string" ? value : value.join(", ");
    }
    this.#status = status;
    this.#headers = headers;
    // These statuses have no body whatever length they state, but undici would fail them for the lack of one.
    if ((status === 304 || status === 204) && Number(headers["content-length"]) > 0) this.#finish();
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const encoding = this.#headers["content-encoding"];
    if (encoding && this.#received === 0 && chunk.length > 0) this.#inflate(encoding.toLowerCase(), chunk);
    if (this.#failure) return;
    this.#received += chunk.length;
    if (this.#received > MAX_OUTPUT_BYTES) this.#fail(new Error(TOO_LONG));
    else if (this.#inflater) this.#inflater.write(chunk);
    else this.#keep(chunk);
  }

  onResponseEnd(): void {
    // An inflater ends by itself at bytes that trail its data, perhaps long before the reply does.
    if (!this.#inflater || this.#inflater.readableEnded) this.#finish();
    else this.#inflater.on("end", () => this.#finish()).end();
  }

  onResponseError(_: unknown, error: Error): void {
    this.#fail(new NoReply(error, this.request.origin));
  }

  #inflate(encoding: string, first: Buffer): void {
    const corrupt = (cause: unknown) =>
      this.#fail(new Error(`Cannot decompress the body as ${quote(encoding)}: ${messageOf(cause)}.`));
    if (/zstd|compress|,/.test(encoding)) corrupt("only one of gzip, deflate and br is supported");
    else
      this.#inflater = inflaterFor(encoding, first)
        ?.on("data", (chunk: Buffer) => this.#keep(chunk))
        .on("error", corrupt);
  }

  #keep(chunk: Buffer): void {
    this.#kept += chunk.length;
    if (this.#kept > MAX_OUTPUT_BYTES) this.#fail(new Error(TOO_LONG));
    else this.#chunks.push(chunk);
  }

  #finish(): void {
    this.#unlisten?.();
    this.resolve({
      origin: this.request.origin,
      path: this.request.path,
      status: this.#status,
      headers: this.#headers,
      bytes: Buffer.concat(this.#chunks),
      certificateExpiresAt: this.#certificateExpiresAt,
    });
  }

  #fail(error: Error): void {
    if (this.#failure) return;
    this.#failure = error;
    this.#unlisten?.();
    this.reject(error);
    this.#inflater?.destroy();
    this.#controller?.abort(error);
  }
}

function inflaterFor(encoding: string, [first = 0]: Buffer): Transform | undefined {
  if (encoding === "br") return createBrotliDecompress();
  if (encoding === "gzip" || encoding === "x-gzip") return createUnzip();
  // Some servers leave out the zlib wrapper, whose first byte names method 8.
  if (encoding === "deflate") return (first & 0x0f) === 8 ? createUnzip() : createInflateRaw();
  return undefined;
}

const DROPPED = "the server closed the connection";
const UNTRUSTED =
  "the certificate is not from a trusted issuer. To trust a private one, start with its PEM file in NODE_EXTRA_CA_CERTS";
const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: DROPPED,
  EPIPE: DROPPED,
  UND_ERR_SOCKET: DROPPED,
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
  UND_ERR_CONNECT_TIMEOUT: "the connection timed out",
  UND_ERR_HEADERS_TIMEOUT: "the proxy did not answer",
  UND_ERR_PRX_CONN: "the proxy closed the connection",
  UND_ERR_HEADERS_OVERFLOW: "the headers are too long. Start Node with a larger --max-http-header-size",
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: `the server left out an intermediate certificate, or ${UNTRUSTED}`,
  CERT_HAS_EXPIRED: "the certificate has expired",
  ERR_TLS_CERT_ALTNAME_INVALID: "the certificate is for another host name",
  ERR_SSL_WRONG_VERSION_NUMBER: "the server does not speak TLS on that port. Try http://",
};

/** What Node's errors say of the address that it tried. Where it tried several, they share a port. */
const attemptSchema = z.object({
  hostname: z.optional(z.string()),
  port: z.optional(z.number()),
  errors: z.optional(z.array(z.object({ port: z.optional(z.number()) }))),
});

/** Why a request to `origin` got no reply, in words that are the same each time that it happens. */
class NoReply extends Error {
  readonly dropped: boolean;

  constructor(cause: unknown, origin: string) {
    const plain = explain(cause);
    super(`${atProxy(cause, new URL(origin)) ? "Cannot reach the proxy" : "No complete reply"}: ${plain}.`);
    this.dropped = plain === DROPPED;
  }
}

function explain(cause: unknown): string {
  const code = codeOf(cause) ?? "";
  const message = messageOf(cause).trim();
  // undici gives these the code of a closed connection.
  if (/^bad (response|upgrade)$/.test(message)) return "the server sent a reply that was not asked for";
  const known = CAUSES[code];
  if (known) return known;
  // OpenSSL's own message holds a thread's address and a source file.
  if (code.startsWith("ERR_SSL_")) return `TLS failed (${code})`;
  const refusal = /^Proxy [\w ]+ \((\d+)\)/.exec(message)?.[1];
  if (refusal === "407") return "the proxy answered 407. Put the right user:password@ in its URL";
  return refusal ? `the proxy answered ${refusal}` : message || code;
}

/** A connection to anywhere but the origin can only be to a proxy. */
function atProxy(cause: unknown, origin: URL): boolean {
  const { hostname, errors, port = errors?.[0]?.port } = attemptSchema.safeParse(cause).data ?? {};
  if (hostname !== undefined) return hostname !== origin.hostname;
  return port !== undefined && port !== Number(origin.port || (origin.protocol === "https:" ? 443 : 80));
}
