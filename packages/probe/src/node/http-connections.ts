import { MINUTE, SECOND } from "@watch/core/internal";
import type { Dispatcher } from "undici";

const KEEP_ALIVE = 3 * MINUTE;

/** Each kept connection is an open file, and a process is often allowed only 1,024. */
const MAX_ORIGINS = 256;

/** When each origin that has a place was last polled. */
const places = new Map<string, number>();

/** Whether a connection to `origin` may stay open after a poll. One that has a place keeps it while it is polled. */
export function mayKeepAlive(origin: string, now: number): boolean {
  if (!places.has(origin) && places.size >= MAX_ORIGINS) {
    for (const [other, polledAt] of places) if (Math.abs(now - polledAt) >= KEEP_ALIVE) places.delete(other);
    if (places.size >= MAX_ORIGINS) return false;
  }
  places.set(origin, now);
  return true;
}

/** A cutoff cannot reach a connection that is not yet open, so this is what ends one that stalls. */
const OPEN_TIMEOUT = 10 * SECOND;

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
  const { Agent, EnvHttpProxyAgent, Pool } = await import("undici");
  const options = {
    connectTimeout: OPEN_TIMEOUT,
    keepAliveTimeout: KEEP_ALIVE,
    // Whatever a server offers, a connection must not outlast its origin's place.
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

const AT_ONCE = 32;
/** In milliseconds. A request that takes longer gives up its place, so a slow server holds up no other. */
const PLACE_KEPT = 25;

let inside = 0;
let round = 0;
let timer: NodeJS.Timeout | undefined;
const waiting: (() => void)[] = [];

/**
 * Lets a burst of requests through a few at a time. Each request in flight needs a connection, which
 * is then kept alive, so a thousand watches falling due together would otherwise hold a thousand.
 */
export async function inTurn<Value>(request: () => Promise<Value>): Promise<Value> {
  if (inside < AT_ONCE) inside++;
  else {
    timer ??= setTimeout(nextRound, PLACE_KEPT);
    await new Promise<void>((resolve) => waiting.push(resolve));
  }
  const entered = round;
  try {
    return await request();
  } finally {
    if (entered === round) {
      inside--;
      admit();
    }
  }
}

function admit(): void {
  for (const resume of waiting.splice(0, AT_ONCE - inside)) {
    inside++;
    resume();
  }
  if (waiting.length > 0) return;
  clearTimeout(timer);
  timer = undefined;
}

function nextRound(): void {
  round++;
  inside = 0;
  timer = setTimeout(nextRound, PLACE_KEPT);
  admit();
}
