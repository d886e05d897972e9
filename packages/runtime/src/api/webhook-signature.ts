import { WatchError } from "@watch/core";
import { MINUTE, SECOND } from "@watch/core/internal";
import { fromHex, hmac, isSigned, parseSecret } from "@watch/ping/internal";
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

export const SCHEMES: Record<NonNullable<InboxOptions["verify"]>, Scheme> = {
  github: {
    idHeader: "x-github-delivery",
    async fault({ headers, body, secret }) {
      const [, hex = ""] = /^sha256=([\da-f]{64})$/i.exec(headers.get("x-hub-signature-256") ?? "") ?? [];
      if (hex && (await isSigned(secret, fromHex(hex), body))) return undefined;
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
      if (await isSigned(secret, await hmac(secret, secret), token)) return undefined;
      return "The token is missing or wrong. Send Authorization: Bearer, with the inbox's secret.";
    },
  },
};
