import { once } from "node:events";
import { isIP } from "node:net";
import { WatchError } from "@watch/core";
import { hideCredentials, isWatchError, messageOf } from "@watch/core/internal";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { isCertificateError } from "../store/remedies.ts";
import { isServerUrl } from "../store/server-url.ts";
import type { Backend } from "./backend.ts";

const UNTRUSTED =
  "Use the host name on its certificate, and set NODE_EXTRA_CA_CERTS=FILE for a private authority.";

export function onRedis(url: string, prefix: string): Backend {
  // ioredis takes any path for a database's number, and fails on one that is none where nothing can catch it.
  if (!isServerUrl(url, /^rediss?:\/\/[^/]*(\/\d*)?(\?|$)/)) {
    throw new WatchError(
      "bad-worker",
      "The Redis URL is not one. Write it like redis://:PASSWORD@HOST:PORT, with any special character escaped.",
    );
  }
  const connection = new Redis(url, {
    tls: tlsFor(new URL(url)),
    maxRetriesPerRequest: null,
    // A primary that was demoted keeps its connections, while its address passes to its successor.
    reconnectOnError: ({ message }) => message.includes("READONLY"),
  });
  // Once there is a queue, BullMQ passes these on.
  connection.on("error", () => undefined);

  return {
    async open(name, processor, settings) {
      // BullMQ would wait for ever on a wrong password, and ioredis would go on in database 0 after a wrong number.
      await once(connection, "ready");
      refuseEviction(await connection.info());
      return {
        queue: new Queue(name, { connection, prefix }),
        worker: new Worker(name, processor, { ...settings, connection, prefix }),
      };
    },
    isDisconnected: () => connection.status !== "ready",
    disconnect: () => connection.disconnect(),
    explain: (thrown) =>
      isWatchError(thrown)
        ? thrown
        : new WatchError(
            "queue-failed",
            `Cannot use Redis (${hideCredentials(messageOf(thrown))}). ${isCertificateError(thrown) ? UNTRUSTED : "Check that it is running, and its URL."}`,
          ),
  };
}

/** ioredis sends no server name, which a host of many servers routes by. TLS forbids an address as one. */
function tlsFor({ protocol, hostname }: URL) {
  if (protocol !== "rediss:") return undefined;
  return hostname.startsWith("[") || isIP(hostname) ? {} : { servername: hostname };
}

/** A job that outlives the list it was on keeps its id taken, so its watch would never be queued again. */
function refuseEviction(info: string): void {
  const policy = /^maxmemory_policy:(allkeys-\w+)/m.exec(info)?.[1];
  if (policy === undefined) return;
  throw new WatchError(
    "queue-failed",
    `Redis may evict part of the queue (${policy}), which would leave a watch unpolled. Set its maxmemory-policy to noeviction.`,
  );
}
