import { SECOND } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import { KEEP_ALIVE } from "./kept-origins.ts";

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
