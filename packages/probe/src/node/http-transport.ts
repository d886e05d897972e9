import { codeOf, messageOf } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import type { OnCutoff } from "../poll-context.ts";
import { type BodyReader, readBody } from "./http-body.ts";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const DROPPED = "the server closed the connection";
const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: DROPPED,
  EPIPE: DROPPED,
  UND_ERR_SOCKET: DROPPED,
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
  UND_ERR_CONNECT_TIMEOUT: "the connection timed out",
};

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

class NoReply extends Error {
  readonly dropped: boolean;

  constructor(cause: unknown) {
    const plain = CAUSES[codeOf(cause) ?? ""] ?? (messageOf(cause).trim() || codeOf(cause));
    super(`No complete reply: ${plain}.`);
    this.dropped = plain === DROPPED;
  }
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
      if (thrown instanceof NoReply && thrown.dropped && method === "GET") return exchange(sent, line);
      throw thrown;
    });
    if (etag && reply.status === 304) {
      return { ...known, headers: { ...known.headers, ...withoutContent(reply.headers) } };
    }
    const { location } = reply.headers;
    if (location === undefined || !REDIRECTS.includes(reply.status)) return reply;

    if (!URL.canParse(location, origin + path)) throw new Error("The server redirects to an invalid URL.");
    const next = new URL(location, origin + path);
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
        reader = readBody(headers["content-encoding"]?.toLowerCase() ?? "", done, fail);
      },
      onResponseData: (_, chunk) => reader?.write(chunk),
      onResponseEnd: () => reader?.end(),
      onResponseError: (_, error) => fail(new NoReply(error)),
    });
  });
}
