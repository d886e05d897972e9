import { unescape as percentDecode } from "node:querystring";
import { WatchError } from "@watch/core";
import { type Hide, hider } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Request } from "./http-transport.ts";
import { headerSecrets, urlSecrets } from "./secrets.ts";

/** A value that is read from the environment, so that no secret enters a runbook: a URL at the first poll, a header at each. */
export interface FromEnv {
  env: string;
  /** Put before the variable's value, such as `"Bearer "`. */
  prefix?: string | undefined;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export const settingSchema = z.union(
  [z.string(), z.strictObject({ env: z.string().check(z.minLength(1)), prefix: z.optional(z.string()) })],
  'expected a text, or { env: "NAME" }',
);

export const requestFields = {
  method: z._default(
    z.string().check(z.regex(TOKEN, 'expected a method, such as "POST"'), z.toUpperCase()),
    "GET",
  ),
  body: z.optional(z.string()),
  headers: z._default(z.record(z.string().check(z.regex(TOKEN, "is not a header name")), settingSchema), {}),
  redirects: z._default(z.boolean(), true),
};

export interface RequestDefinition {
  url: string | FromEnv;
  /** What `url` gave at the first poll. */
  href: string;
  method: string;
  body?: string | undefined;
  headers: Record<string, string | FromEnv>;
  redirects: boolean;
}

/** The error never shows the text, which may hold a secret. */
export function parseUrl(text: string, where: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new WatchError("bad-probe", `${where} is not an HTTP URL. Write it like https://example.com/status.`);
}

export function checkHeader(name: string, value: string): void {
  if (HEADER_VALUE.test(value)) return;
  const fault = "holds a line break, or another character that HTTP cannot carry";
  throw new WatchError("bad-probe", `http: the header ${name} ${fault}. Remove it.`);
}

/** The request as the environment now has it, and the means to keep its secrets out of a reading. */
export function buildRequest(definition: RequestDefinition): { request: Request; hide: Hide | undefined } {
  const { url: address, href, method, body, redirects } = definition;
  const url = parseUrl(href, typeof address === "string" ? "The URL" : `$${address.env}`);
  const secrets = urlSecrets(url);
  if (typeof address !== "string") {
    // An address is kept in the environment because it is a secret, often by a long part of its path.
    secrets.push(url.href, ...url.pathname.split("/").filter((part) => part.length >= 16));
  }

  const headers: Record<string, string> = {
    "user-agent": "watch-sdk",
    "accept-encoding": "gzip, deflate, br",
  };
  if (url.username || url.password) {
    const basic = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
    headers.authorization = `Basic ${basic}`;
    secrets.push(basic);
  }
  for (const [spelling, setting] of Object.entries(definition.headers)) {
    const name = spelling.toLowerCase();
    const value = settingValue(setting);
    checkHeader(name, value);
    headers[name] = value;
    secrets.push(...headerSecrets(name, value));
    if (typeof setting !== "string") secrets.push(value.slice(setting.prefix?.length));
  }
  const request = { origin: url.origin, path: url.pathname + url.search, method, headers, body, redirects };
  return { request, hide: hider(secrets) };
}

export function settingValue(setting: string | FromEnv): string {
  if (typeof setting === "string") return setting.trim();
  const value = process.env[setting.env]?.trim();
  if (!value)
    throw new Error(`The environment variable ${setting.env} is not set. Set it where the watch runs.`);
  return (setting.prefix ?? "") + value;
}
