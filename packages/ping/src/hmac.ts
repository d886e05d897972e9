/** HMAC-SHA256, on the Web Crypto that every runtime has. A text is taken as UTF-8. */

type Bytes = Uint8Array<ArrayBuffer>;

const bytesOf = (data: string | Bytes) => (typeof data === "string" ? new TextEncoder().encode(data) : data);
const keyOf = (secret: string | Bytes) =>
  crypto.subtle.importKey("raw", bytesOf(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
    "verify",
  ]);

export async function hmac(secret: string | Bytes, data: string | Bytes): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.sign("HMAC", await keyOf(secret), bytesOf(data)));
}

/** Every comparison with a secret is this one, which takes constant time. */
export async function isSigned(
  secret: string | Bytes,
  signature: Bytes,
  data: string | Bytes,
): Promise<boolean> {
  return crypto.subtle.verify("HMAC", await keyOf(secret), signature, bytesOf(data));
}

export function fromHex(hex: string): Bytes {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
