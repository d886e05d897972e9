import { orThrow, systemClock, WatchError } from "@watch/core";
import { byteLength, hashText, jsonSchema, own, quote, toResult, validate } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { adopt, endedError } from "../decide/arming.ts";
import { acceptEvent, requireInbox } from "../decide/inbox.ts";
import { requireKnown } from "../engine/documents.ts";
import { loadQueue } from "../engine/inbox.ts";
import { Writer } from "../engine/writer.ts";
import { MAX_EVENT_BYTES } from "../model/inbox.ts";
import type { Runbook } from "../model/runbook.ts";
import type { StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";

export interface PushOptions extends StoreOptions {
  /** An event whose id is among the inbox's last 10,000 is a duplicate. Without one, every push counts. */
  id?: string | undefined;
}

/** Either way the event is stored, and the sender need not try again. */
export interface Pushed {
  /** Whether this push added the event. */
  accepted: boolean;
  /** Whether an earlier push with this id did. */
  duplicate: boolean;
}

const idSchema = z.optional(z.string().check(z.regex(/\S/, "must not be blank")));

/**
 * Stores an event, which is any JSON of up to 1 MiB, in a watch's inbox, and has the watch poll now. It works from any
 * process. After an error such as `inbox-full`, push it again with the same id.
 *
 * @example await pushEvent("deploy", "alerts", payload, { id: deliveryId, store });
 */
export function pushEvent(
  target: Runbook | string,
  check: string,
  event: unknown,
  { id, store, clock = systemClock }: PushOptions,
): Promise<Result<Pushed, WatchError>> {
  return toResult(async () => {
    const watch = typeof target === "string" ? target : target.name;
    orThrow(validate(idSchema, id, "bad-event", "The event's id"));
    const json = JSON.stringify(orThrow(validate(jsonSchema, event, "bad-event", "The event")));
    const bytes = byteLength(json);
    if (bytes > MAX_EVENT_BYTES)
      throw new WatchError("event-too-large", "The event is over the limit of 1 MiB. Push a part of it.");

    return inTurn(store, watch, async () => {
      const pushed = { json, bytes, id: id && (await hashText(id)) };
      const writer = await Writer.open({ store, watch, clock });
      if (typeof target === "string" && !writer.book.profile.inboxes) await requireKnown(store, watch);
      const { queue } = await writer.updateWith({
        read: () => loadQueue(writer, check),
        decide(stored, { queue }, now) {
          if (stored.end) throw endedError(watch, stored.end);
          if (stored.gate.ended) throw new WatchError("ended", `${quote(watch)} is ending. Arm it again.`);
          const isKnown = typeof target === "string" || own(stored.profile.inboxes ?? {}, check);
          const book = isKnown ? stored : adopt(stored, target, now);
          requireInbox(book, check);
          return acceptEvent(book, check, orThrow(queue), pushed);
        },
        writes: async ({ queue }, { document, version }) =>
          queue ? [{ document, version, text: JSON.stringify(queue) }] : [],
      });
      return { accepted: queue !== undefined, duplicate: queue === undefined };
    });
  });
}

const turns = new WeakMap<Store, Map<string, Promise<unknown>>>();

/** One process's pushes to a watch go one at a time, so that a burst keeps its order and does not conflict with itself. */
function inTurn<Value>(store: Store, watch: string, push: () => Promise<Value>): Promise<Value> {
  const latest = turns.get(store) ?? new Map<string, Promise<unknown>>();
  const turn: Promise<Value> = (latest.get(watch) ?? Promise.resolve())
    .then(push, push)
    .finally(() => latest.get(watch) === turn && latest.delete(watch));
  turns.set(store, latest.set(watch, turn));
  return turn;
}
