import { WatchError } from "@watch/core";
import { MINUTE, SECOND } from "@watch/core/internal";
import { parseSecret } from "@watch/ping/internal";
import type { InboxOptions } from "../model/inbox.ts";

type Bytes = Uint8Array<ArrayBuffer>;

interface Delivery {
  headers: Headers;
  /** As it was sent, since that is what was signed. */
  body: Bytes;
  secret: string;
  now: number;
}

interface Scheme {
  idHeader: string;
  /** Why the delivery cannot be trusted, if it cannot. */
  fault(delivery: Delivery): Promise<string | undefined>;
}

const TOLERANCE = 5 * MINUTE;
/** A sender lists two while it changes its secret. */
const MAX_SIGNATURES = 8;

const utf8 = (text: string) => new TextEncoder().encode(text);

const keyOf = (secret: Bytes) =>
  crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);

/** Every comparison with a secret is this one, which takes constant time. */
const isSigned = async (secret: Bytes, signature: Bytes | ArrayBuffer, signed: Bytes) =>
  crypto.subtle.verify("HMAC", await keyOf(secret), signature, signed);

export const SCHEMES: Record<NonNullable<InboxOptions["verify"]>, Scheme> = {
  github: {
    idHeader: "x-github-delivery",
    async fault({ headers, body, secret }) {
      const [, hex = ""] = /^sha256=([\da-f]{64})$/i.exec(headers.get("x-hub-signature-256") ?? "") ?? [];
      const signature = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
      if (hex && (await isSigned(utf8(secret), signature, body))) return undefined;
      return "X-Hub-Signature-256 is missing or wrong. Give the webhook the inbox's secret.";
    },
  },

  standard: {
    idHeader: "webhook-id",
    async fault({ headers, body, secret, now }) {
      const key = parseSecret(secret);
      if (!key)
        throw new WatchError("bad-secret", "A Standard Webhooks secret must be base64, after whsec_.");
      const [id, timestamp] = [headers.get("webhook-id"), headers.get("webhook-timestamp")];
      if (!id || !timestamp) return "It needs webhook-id, webhook-timestamp and webhook-signature.";
      const isFresh = Math.abs(now - Number(timestamp) * SECOND) <= TOLERANCE;
      if (!isFresh) return "webhook-timestamp must be within 5 minutes of now, in seconds.";

      const signed = new Uint8Array(await new Blob([`${id}.${timestamp}.`, body]).arrayBuffer());
      const listed = headers.get("webhook-signature")?.match(/(?<=\bv1,)[A-Za-z\d+/]{43}=/g) ?? [];
      for (const base64 of listed.slice(0, MAX_SIGNATURES)) {
        const signature = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        if (await isSigned(key, signature, signed)) return undefined;
      }
      return "webhook-signature is missing or wrong. Sign with the inbox's secret.";
    },
  },

  bearer: {
    idHeader: "idempotency-key",
    async fault({ headers, secret }) {
      const [, token = ""] = /^bearer +(.+)$/i.exec(headers.get("authorization") ?? "") ?? [];
      const key = utf8(secret);
      const expected = await crypto.subtle.sign("HMAC", await keyOf(key), key);
      if (await isSigned(key, expected, utf8(token))) return undefined;
      return "The token is missing or wrong. Send Authorization: Bearer, with the inbox's secret.";
    },
  },
};
