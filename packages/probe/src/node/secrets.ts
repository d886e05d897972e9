import { unescape as percentDecode } from "node:querystring";
import type { Content } from "./content.ts";

const SECRET_PARAMETER =
  /token|key|secret|sig(?!n[eiu]|nal)|pass|pwd|auth(?!or(?!iz))|credential|session|jwt|^code$/i;
const PUBLIC_HEADER = /^(accept(-.+)?|content-.+|user-agent|cache-control|host|origin|prefer|.+-version)$/;

/** Replaces every known secret in a text with `***`. */
export type Hide = (text: string) => string;

/** A URL fit to show: no user, password or fragment, and no value of a parameter named like a secret. */
export function publicUrl(url: URL): string {
  const query = url.search.replace(/(?<![^?&=])([^?&=]+)=[^&]+/g, (pair, name: string) =>
    SECRET_PARAMETER.test(percentDecode(name)) ? `${name}=***` : pair,
  );
  return url.origin + url.pathname + query;
}

export function urlSecrets({ username, password, search }: URL): string[] {
  const values = [...search.matchAll(/(?<![^?&=])([^?&=]+)=([^&]+)/g)]
    .filter(([, name = ""]) => SECRET_PARAMETER.test(percentDecode(name)))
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

/**
 * Hides each secret as it is, and as a URL, JSON or HTML would spell it. Hiding a short one wherever it
 * occurs would hide real changes, so it must be a whole word, and of four characters or more.
 */
export function hider(secrets: readonly string[]): Hide | undefined {
  const spellings = secrets
    .filter((secret) => secret.length >= 4)
    .flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      JSON.stringify(secret).slice(1, -1),
      secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    ]);
  if (spellings.length === 0) return undefined;
  const patterns = [...new Set(spellings)]
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return secret.length < 8 ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
    });
  const pattern = new RegExp(patterns.join("|"), "g");
  return (text) => text.replace(pattern, "***");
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
