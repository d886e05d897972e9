import { messageOf } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import type { OnCutoff } from "../poll-context.ts";
import { type BodyReader, readBody } from "./http-body.ts";
import { NoReply } from "./http-failure.ts";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Request {
  origin: string;
  path: string;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Reply {
  /** Where the redirects led. */
  path: string;
  status: number;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Decompressed. */
  bytes: Buffer;
}

/** How one poll's requests are sent. */
interface Line {
  agent: Dispatcher;
  keepAlive: boolean;
  onCutoff: OnCutoff;
}

/** Gets the reply, following redirects within the origin. If it is `known`, that reply's body is reused. */
export async function fetchReply(first: Request, line: Line, known?: Reply): Promise<Reply> {
  let request = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { origin, path, method, headers } = request;
    const etag = method === "GET" && known?.status === 200 && known.path === path && known.headers.etag;
    const sent = etag ? { ...request, headers: { ...headers, "if-none-match": etag } } : request;
    const reply = await exchange(sent, line).catch((thrown: unknown) => {
      // A server may close a kept connection just as it is used again, which says nothing of its health.
      const harmless = method === "GET" || method === "HEAD";
      if (thrown instanceof NoReply && thrown.dropped && harmless) return exchange(sent, line);
      throw thrown;
    });
    if (etag && reply.status === 304) {
      return { ...known, headers: { ...known.headers, ...withoutContent(reply.headers) } };
    }
    const { location } = reply.headers;
    if (location === undefined || !REDIRECTS.includes(reply.status)) return reply;

    const next = resolveLocation(location, origin + path);
    if (next.origin !== origin) {
      const target = `${next.protocol}//${next.host}`;
      throw new Error(`Refused a redirect to another origin, ${target}. To watch that, give its URL.`);
    }
    const asGet = reply.status === 303 ? method !== "HEAD" : reply.status < 303 && method === "POST";
    request = {
      ...request,
      path: next.pathname + next.search,
      ...(asGet && { method: "GET", body: undefined, headers: withoutContent(headers) }),
    };
  }
  throw new Error(`The server redirects more than ${MAX_REDIRECTS} times. Give the final URL.`);
}

/** A header is read a byte to a character, so bytes beyond ASCII are escaped to go back as they came. */
function resolveLocation(location: string, base: string): URL {
  const ascii = location.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  if (!URL.canParse(ascii, base)) throw new Error("The server redirects to an invalid URL.");
  return new URL(ascii, base);
}

/** The headers that still apply where there is no body. */
function withoutContent(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^(content-|digest$)/.test(name)));
}

function exchange(request: Request, { agent, keepAlive, onCutoff }: Line): Promise<Reply> {
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let reader: BodyReader | undefined;
    let failure: Error | undefined;
    let unlisten: (() => void) | undefined;
    const fail = (error: Error) => {
      if (failure) return;
      failure = error;
      unlisten?.();
      reject(error);
      reader?.cancel();
      controller?.abort(error);
    };
    unlisten = onCutoff((reason) => fail(new Error(messageOf(reason))));
    if (failure) return;

    const { origin, path, method, body = null } = request;
    // The headers are copied because a proxy agent writes to them.
    const options = {
      origin,
      path,
      method,
      body,
      headers: { ...request.headers },
      reset: keepAlive ? undefined : true,
    };
    agent.dispatch(options, {
      onRequestStart(started) {
        controller = started;
        if (failure) started.abort(failure);
      },
      onResponseStart(_, status, received) {
        const headers: Record<string, string> = {};
        for (const [name, value = ""] of Object.entries(received)) {
          headers[name] = Array.isArray(value) ? value.join(", ") : value;
        }
        const done = (bytes: Buffer) => {
          unlisten?.();
          resolve({ path, status, headers, bytes });
        };
        // These have no body whatever length they state, but undici would fail them for the lack of one.
        if ((status === 304 || status === 204) && Number(headers["content-length"]) > 0)
          done(Buffer.alloc(0));
        else reader = readBody(headers["content-encoding"]?.toLowerCase() ?? "", done, fail);
      },
      onResponseData: (_, chunk) => reader?.write(chunk),
      onResponseEnd: () => reader?.end(),
      onResponseError: (_, error) => fail(new NoReply(error, origin)),
    });
  });
}
