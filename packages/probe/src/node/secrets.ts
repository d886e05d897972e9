import { unescape as percentDecode } from "node:querystring";
import { type Hide, isSecretParameter } from "@watch/core/internal";
import type { Content } from "../content.ts";

const PUBLIC_HEADER = /^(accept(-.+)?|content-.+|user-agent|cache-control|host|origin|prefer|.+-version)$/;

/** A URL fit to show: no user, password or fragment, and no value of a parameter named like a secret. */
export function publicUrl(url: URL): string {
  const query = url.search.replace(/(?<![^?&=])([^?&=]+)=([^&]+)/g, (pair, name: string, value: string) =>
    isSecretParameter(percentDecode(name), value) ? `${name}=***` : pair,
  );
  return url.origin + url.pathname + query;
}

export function urlSecrets({ username, password, search }: URL): string[] {
  const values = [...search.matchAll(/(?<![^?&=])([^?&=]+)=([^&]+)/g)]
    .filter(([, name = "", value = ""]) => isSecretParameter(percentDecode(name), value))
    .flatMap(([, , value = ""]) => [value, value.replaceAll("+", " ")]);
  const pair = password && `${username}:${password}`;
  return [username, password, pair, ...values].flatMap((secret) => [secret, percentDecode(secret)]);
}

/** A server may echo a whole value, or only the token after its scheme, or one cookie. */
export function headerSecrets(name: string, value: string): string[] {
  if (PUBLIC_HEADER.test(name)) return [];
  if (name === "cookie") return value.split(";").map((cookie) => cookie.slice(cookie.indexOf("=") + 1));
  return [value, value.replace(/^(bearer|basic|token|bot|apikey) +/i, "")];
}

/** JSON is searched after parsing, since an escape can spell a secret in any number of ways. */
export function hideInContent({ text, json }: Content, hide: Hide): Content {
  if (json === undefined) return { text: hide(text) };
  let found = false;
  const hidden = (plain: string) => {
    const safe = hide(plain);
    found ||= safe !== plain;
    return safe;
  };
  const value: unknown = JSON.parse(json, (_key, item: unknown) => {
    if (typeof item === "string") return hidden(item);
    if (typeof item === "number") return hidden(String(item)) === String(item) ? item : "***";
    if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, inner]) => [hidden(key), inner]));
  });
  if (!found) return { text: hide(text), json };
  const safe = JSON.stringify(value);
  return { text: safe, json: safe };
}
