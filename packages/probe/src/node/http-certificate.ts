import { subscribe } from "node:diagnostics_channel";
import type { TLSSocket } from "node:tls";

/** Reading a certificate is slow, so it is done once for each connection. */
const expiries = new WeakMap<TLSSocket, number>();

let subscribed = false;
let waiting: ((expiresAt: number) => void) | undefined;

/**
 * Tells when the certificate expires on the connection of an HTTPS request. Call it as that request starts: undici
 * gives a handler no socket, but publishes it on this channel straight afterwards, in the same turn.
 */
export function onCertificate(listener: (expiresAt: number) => void): void {
  if (!subscribed) subscribe("undici:client:sendHeaders", onSend);
  subscribed = true;
  waiting = listener;
}

function onSend(message: unknown): void {
  const listener = waiting;
  waiting = undefined;
  if (!listener || !isOverTls(message)) return;
  const { socket } = message;
  const expiresAt = expiries.get(socket) ?? Date.parse(socket.getPeerCertificate()?.valid_to);
  expiries.set(socket, expiresAt);
  if (!Number.isNaN(expiresAt)) listener(expiresAt);
}

function isOverTls(message: unknown): message is { socket: TLSSocket } {
  return "getPeerCertificate" in Object(Object(message).socket);
}
