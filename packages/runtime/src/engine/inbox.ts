import { failedReading, type Reading, streamReading, type WatchError } from "@watch/core";
import { type Hide, own, tag } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import { nextBatch, originalEvents } from "../decide/inbox.ts";
import type { Original } from "../decide/originals.ts";
import type { Poll } from "../decide/poll.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import { parseStored } from "../model/format.ts";
import { emptyQueue, type Queue, queueSchema } from "../model/inbox.ts";
import type { Writer } from "./writer.ts";

interface LoadedQueue {
  document: string;
  version: string | undefined;
  queue: Result<Queue, WatchError>;
}

export async function loadQueue({ store, watch }: Writer, check: string): Promise<LoadedQueue> {
  // A check's name may hold what a file's cannot, or differ from another only by case.
  const document = `inbox/${check
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)}-${tag(check)}.json`;
  const stored = await store.load(watch, document);
  const where = store.locate?.(watch, document) ?? `${document} of ${watch}`;
  const queue = stored ? parseStored(stored.text, { schema: queueSchema, format: 1, where }) : ok(emptyQueue);
  return { document, version: stored?.version, queue };
}

/** A poll's readings, with the queues of its inboxes loaded. */
export interface WithEvents {
  /** Pure. Give it the bookkeeping that is being committed, so that two processes cannot both take one event. */
  readings(book: Bookkeeping): Poll["readings"];
  originals(book: Bookkeeping): Original[];
}

export function hasInbox({ profile: { inboxes } }: Bookkeeping): boolean {
  return inboxes !== undefined && Object.keys(inboxes).length > 0;
}

export async function withEvents(
  writer: Writer,
  readings: Poll["readings"],
  hide: Hide,
): Promise<WithEvents> {
  const { profile, inboxes = {} } = writer.book;
  const loaded: { check: string; empty: Reading; queue: LoadedQueue["queue"] }[] = [];
  for (const check of Object.keys(profile.inboxes ?? {})) {
    const empty = own(readings, check);
    // A reading with a cursor of its own is a simulation's script, and stands.
    if (empty?.measured && empty.stream?.cursor === null)
      loaded.push({ check, empty, queue: (await loadQueue(writer, check)).queue });
  }
  return {
    readings(book) {
      const filled = { ...readings };
      for (const { check, empty, queue } of loaded) {
        const taken = { source: empty.source, at: Date.parse(empty.at) };
        const expected = own(inboxes, check)?.pushed ?? 0;
        filled[check] = queue.match(
          (queue): Reading => streamReading(nextBatch(book, check, { queue, expected }, hide), taken),
          ({ message }) => failedReading(message, taken),
        );
      }
      return filled;
    },
    originals: (book) =>
      loaded.flatMap(({ check, queue }) => originalEvents(book, check, queue.unwrapOr(emptyQueue), hide)),
  };
}
