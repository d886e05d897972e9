/** The `Authorization` header for a URL's user and password, which `fetch` refuses to send itself. */
export function basicAuth({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {};
  return { authorization: `Basic ${btoa(percentDecode(`${username}:${password}`))}` };
}

/** Gives one character a byte, as `btoa` wants, and leaves a stray `%` as typed. */
function percentDecode(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Parts of a service's URLs that are the same for everyone, and that its errors use as plain words. */
const COMMON_PART = /^(api|webhooks|services|triggers|workflows|sendMessage)$/;

/**
 * Whether a text repeats a part of the URL or of another secret. Runs of letters and digits are
 * compared too, because they survive quoting and percent-encoding.
 */
export function revealsSecret(text: string, url: URL, others: string[]): boolean {
  const path = url.pathname.split("/").filter((part) => !COMMON_PART.test(part));
  const parts = [url.hostname, url.username, url.password, ...path];
  const decoded = parts.map((part) =>
    new TextDecoder().decode(Uint8Array.from(percentDecode(part), (byte) => byte.charCodeAt(0))),
  );
  const query = [...url.searchParams].map(([key, value]) => value || key).filter(({ length }) => length > 3);
  const secrets = [...parts, ...decoded, ...query, ...others].filter(Boolean);
  const runs = secrets.flatMap((secret) => secret.match(/[a-z\d]{6,}/gi) ?? []);
  const lower = text.toLowerCase();
  return [...secrets, ...runs].some((secret) => lower.includes(secret.toLowerCase()));
}
