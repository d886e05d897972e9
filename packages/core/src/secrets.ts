import { findSecrets, hideCredentials, isSecretField, isSecretVariable } from "./credentials.ts";
import { MAX_DEPTH } from "./json.ts";

/** Replaces every known secret in a text with `***`. */
export type Hide = (text: string) => string;

type Variables = Readonly<Record<string, string | undefined>>;

/**
 * Hides the values of the secret-looking variables, of the process and of `more`, and the usual forms of credential.
 * It reads the variables at its first use, so make one for each batch of texts.
 */
export function secretHider(more?: Variables): Hide {
  let values: Hide | undefined;
  return (text) => {
    values ??= hider([globalThis.process?.env, more].flatMap(secretsOf)) ?? String;
    return hideCredentials(values(text));
  };
}

export const hideSecrets: Hide = (text) => secretHider()(text);

function secretsOf(variables: Variables = {}): string[] {
  return Object.entries(variables).flatMap(([name, given]) => {
    // A platform's bindings, such as a Worker's, are not all texts.
    const value = typeof given === "string" ? given.trim() : "";
    if (isSecretVariable(name, value)) return [value];
    return value.includes("://") ? findSecrets(value).filter(({ length }) => length >= 12) : [];
  });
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

/** A copy of plain data with the secrets in its texts hidden. A field that `keep` names, at any depth, is left as it is. */
export function hideIn<Value>(value: Value, hide: Hide, keep: readonly string[] = []): Value {
  const parents = new Set<unknown>();
  function visit(item: unknown, name: string): unknown {
    if (typeof item === "string") return isSecretField(name, item) ? "***" : hide(item);
    const isPlain = Array.isArray(item) || (item && Object.getPrototypeOf(item) === Object.prototype);
    // Whoever checks the data refuses a cycle, or nesting this deep.
    if (!item || !isPlain || parents.has(item) || parents.size > MAX_DEPTH) return item;
    parents.add(item);
    const copy = Array.isArray(item)
      ? item.map((inner) => visit(inner, ""))
      : Object.fromEntries(
          Object.entries(item).map(([key, inner]) => [key, keep.includes(key) ? inner : visit(inner, key)]),
        );
    parents.delete(item);
    return copy;
  }
  // Texts become texts, and nothing else changes.
  return visit(value, "") as Value;
}
