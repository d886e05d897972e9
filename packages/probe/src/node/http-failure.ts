import { codeOf, messageOf } from "@watch/core/internal";
import * as z from "zod/mini";

const DROPPED = "the server closed the connection";
const UNTRUSTED =
  "the certificate is not from a trusted issuer. To trust a private one, start with its PEM file in NODE_EXTRA_CA_CERTS";
const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: DROPPED,
  EPIPE: DROPPED,
  UND_ERR_SOCKET: DROPPED,
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
  UND_ERR_CONNECT_TIMEOUT: "the connection timed out",
  UND_ERR_HEADERS_TIMEOUT: "the proxy did not answer",
  UND_ERR_PRX_CONN: "the proxy closed the connection",
  UND_ERR_HEADERS_OVERFLOW: "the headers are too long. Start Node with a larger --max-http-header-size",
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: `the server left out an intermediate certificate, or ${UNTRUSTED}`,
  CERT_HAS_EXPIRED: "the certificate has expired",
  ERR_TLS_CERT_ALTNAME_INVALID: "the certificate is for another host name",
  ERR_SSL_WRONG_VERSION_NUMBER: "the server does not speak TLS on that port. Try http://",
};

/** What Node's errors say of the address that it tried. Where it tried several, they share a port. */
const attemptSchema = z.object({
  hostname: z.optional(z.string()),
  port: z.optional(z.number()),
  errors: z.optional(z.array(z.object({ port: z.optional(z.number()) }))),
});

/** Why a request to `origin` got no reply, in words that are the same each time that it happens. */
export class NoReply extends Error {
  readonly dropped: boolean;

  constructor(cause: unknown, origin: string) {
    const plain = explain(cause);
    super(`${atProxy(cause, new URL(origin)) ? "Cannot reach the proxy" : "No complete reply"}: ${plain}.`);
    this.dropped = plain === DROPPED;
  }
}

function explain(cause: unknown): string {
  const code = codeOf(cause) ?? "";
  const message = messageOf(cause).trim();
  // undici gives these the code of a closed connection.
  if (/^bad (response|upgrade)$/.test(message)) return "the server sent a reply that was not asked for";
  const known = CAUSES[code];
  if (known) return known;
  // OpenSSL's own message holds a thread's address and a source file.
  if (code.startsWith("ERR_SSL_")) return `TLS failed (${code})`;
  const refusal = /^Proxy [\w ]+ \((\d+)\)/.exec(message)?.[1];
  if (refusal === "407") return "the proxy answered 407. Put the right user:password@ in its URL";
  return refusal ? `the proxy answered ${refusal}` : message || code;
}

/** A connection to anywhere but the origin can only be to a proxy. */
function atProxy(cause: unknown, origin: URL): boolean {
  const { hostname, errors, port = errors?.[0]?.port } = attemptSchema.safeParse(cause).data ?? {};
  if (hostname !== undefined) return hostname !== origin.hostname;
  return port !== undefined && port !== Number(origin.port || (origin.protocol === "https:" ? 443 : 80));
}
