import type { Dispatcher } from "undici";
import { KEEP_ALIVE } from "./kept-origins.ts";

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
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  // The probe's timeout is the one limit on a slow reply.
  const options = { keepAliveTimeout: KEEP_ALIVE, headersTimeout: 0, bodyTimeout: 0 };
  if (!httpProxy && !httpsProxy) return new Agent(options);
  // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
  return new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, proxyTunnel: false });
}

function proxyFrom(name: string): string {
  const value = (process.env[name] || process.env[name.toUpperCase()])?.trim();
  if (!value) return "";
  const url = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(url)) return url;
  throw new Error(`${name.toUpperCase()} is not a URL. Write it like http://proxy.example.com:3128.`);
}
