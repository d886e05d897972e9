import { MINUTE, SECOND } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import { importCommonJs } from "./import-commonjs.ts";

const KEEP_ALIVE = 3 * MINUTE;

/** Each kept connection is an open file, and a process is often allowed only 1,024. */
const MAX_ORIGINS = 256;

/** The origins whose connections are kept open, each with the time of its last poll. */
const keptOrigins = new Map<string, number>();

/**
 * Whether a connection to `origin` may stay open after a poll. An origin stays among the kept ones for as long
 * as it is polled.
 */
export function mayKeepAlive(origin: string, now: number): boolean {
  if (!keptOrigins.has(origin) && keptOrigins.size >= MAX_ORIGINS) {
    for (const [other, polledAt] of keptOrigins)
      if (Math.abs(now - polledAt) >= KEEP_ALIVE) keptOrigins.delete(other);
    if (keptOrigins.size >= MAX_ORIGINS) return false;
  }
  keptOrigins.set(origin, now);
  return true;
}

/** A poll's timeout cannot abort a connection that is still opening, so this ends one that stalls. */
const OPEN_TIMEOUT = 10 * SECOND;

/** A server shows no certificate when a TLS session is resumed. */
const FULL_HANDSHAKE = { maxCachedSessions: 0 };

let shared: { proxies: string; agent: Promise<Dispatcher> } | undefined;

/** The connections that every HTTP probe shares. A probe takes them, with the proxy variables as those then stand, at its first poll. */
export function currentAgent(): Promise<Dispatcher> {
  const httpProxy = proxyFrom("http_proxy");
  const httpsProxy = proxyFrom("https_proxy");
  const proxies = `${httpProxy} ${httpsProxy}`;
  if (shared?.proxies !== proxies) shared = { proxies, agent: createAgent(httpProxy, httpsProxy) };
  return shared.agent;
}

async function createAgent(httpProxy: string, httpsProxy: string): Promise<Dispatcher> {
  // Loaded here, so that a watch with no HTTP probe never pays for it.
  // The file is named because Bun swaps the bare "undici" for a stand-in, whose agents cannot dispatch.
  const { Agent, EnvHttpProxyAgent, Pool } = await importCommonJs(() => import("undici/index.js"));
  const options = {
    connectTimeout: OPEN_TIMEOUT,
    ...FULL_HANDSHAKE,
    keepAliveTimeout: KEEP_ALIVE,
    // Caps the server's keep-alive hint, so that a connection closes by the time its origin leaves
    // `keptOrigins`.
    keepAliveMaxTimeout: KEEP_ALIVE,
    // The probe's timeout is the one limit on a slow reply.
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  if (!httpProxy && !httpsProxy) return new Agent(options);
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy,
    httpsProxy,
    // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    requestTls: FULL_HANDSHAKE,
    // undici passes none of the options above to the pools that forward, or that ask for a tunnel.
    factory: (origin, given) => new Pool(origin, { ...options, ...given }),
    clientFactory: (origin, given) => new Pool(origin, { ...given, headersTimeout: OPEN_TIMEOUT }),
  });
}

function proxyFrom(name: string): string {
  const value = (process.env[name] || process.env[name.toUpperCase()])?.trim();
  if (!value) return "";
  const url = value.includes("://") ? value : `http://${value}`;
  if (/^(https?|socks5?):/i.test(url) && URL.canParse(url)) return url;
  throw new Error(
    `${name.toUpperCase()} is not an http, https or socks5 URL. Write it like http://proxy.example.com:3128.`,
  );
}

const MAX_IN_FLIGHT = 32;
/** A request that takes longer stops counting against the limit, so that a slow server holds up no other. */
const SLOW_MS = 25;

let inFlight = 0;
let round = 0;
let timer: NodeJS.Timeout | undefined;
const waiting: (() => void)[] = [];

/**
 * Lets a burst of requests through a few at a time. Each request in flight needs a connection, which
 * is then kept alive, so a thousand watches falling due together would otherwise hold a thousand.
 */
export async function limitConcurrency<Value>(request: () => Promise<Value>): Promise<Value> {
  if (inFlight < MAX_IN_FLIGHT) inFlight++;
  else {
    timer ??= setTimeout(nextRound, SLOW_MS);
    await new Promise<void>((resolve) => waiting.push(resolve));
  }
  const entered = round;
  try {
    return await request();
  } finally {
    if (entered === round) {
      inFlight--;
      if (timer) admit();
    }
  }
}

function admit(): void {
  for (const resume of waiting.splice(0, MAX_IN_FLIGHT - inFlight)) {
    inFlight++;
    resume();
  }
  if (waiting.length > 0) return;
  clearTimeout(timer);
  timer = undefined;
}

function nextRound(): void {
  round++;
  inFlight = 0;
  timer = setTimeout(nextRound, SLOW_MS);
  admit();
}
