/** The key in a Standard Webhooks secret: base64, usually after `whsec_`. Anything else gives nothing. */
export function parseSecret(secret: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const key = Uint8Array.from(atob(secret.replace(/^whsec_/, "")), (byte) => byte.charCodeAt(0));
    return key.length > 0 ? key : undefined;
  } catch {
    return undefined;
  }
}

/** The value of the `webhook-signature` header. */
export async function sign(key: Uint8Array<ArrayBuffer>, id: string, timestamp: string, body: string) {
  const hmac = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const digest = await crypto.subtle.sign(
    "HMAC",
    hmac,
    new TextEncoder().encode(`${id}.${timestamp}.${body}`),
  );
  return `v1,${btoa(String.fromCharCode(...new Uint8Array(digest)))}`;
}
