import { type StreamBatch, WatchError } from "@watch/core";
import { type Hide, hideIn, own, quote } from "@watch/core/internal";
import { BACKLOG_LIMIT } from "@watch/probe/internal";
import * as z from "zod/mini";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import type { Queue } from "../model/inbox.ts";
import type { Original } from "./originals.ts";

/** An event is pushed to its queue, read into the gate by a poll, and handled by a pass. Each step is a count. */

const MAX_WAITING = 5000;
const MAX_WAITING_BYTES = 4 * 1024 * 1024;
const REMEMBERED_IDS = 10_000;

const cursorSchema = z.object({ read: z.int() });

function countsOf({ inboxes = {}, gate }: Bookkeeping, check: string) {
  const { pushed = 0, handled = 0 } = own(inboxes, check) ?? {};
  const read = cursorSchema.safeParse(own(gate.tracks, check)?.stream?.cursor).data?.read ?? handled;
  return { pushed, read, handled };
}

/** The items that a poll has read and no pass has finished with. A retry joins them all into one backlog. */
function inFlight({ gate, queued, wake }: Bookkeeping, check: string): string[] {
  const moves = [...(wake?.moves ?? []), ...queued.moves].filter((move) => move.check === check);
  return [...moves, own(gate.tracks, check)?.stream].flatMap((held) => held?.backlog?.items ?? []);
}

const inboxNames = ({ profile }: Bookkeeping) => Object.keys(profile.inboxes ?? {});

export function requireInbox(book: Bookkeeping, check: string): void {
  const names = inboxNames(book);
  if (names.includes(check)) return;
  const fix =
    names.length > 0 ? `Use one of: ${names.join(", ")}.` : "Give it one, and arm or start it again.";
  throw new WatchError("not-an-inbox", `${book.watch} has no inbox named ${quote(String(check))}. ${fix}`);
}

/** Adds an event and makes a poll due. It gives no queue for a duplicate, and throws if the inbox is full. */
export function acceptEvent(
  book: Bookkeeping,
  check: string,
  queue: Queue,
  { id, ...event }: { id: string | undefined; json: string; bytes: number },
): Decision & { queue?: Queue } {
  const { pushed, read, handled } = countsOf(book, check);
  const announce = (last: number) => ({
    ...book,
    inboxes: { ...book.inboxes, [check]: { pushed: last, handled } },
    newsHeld: true,
  });
  // The first push may have been killed between writing the queue and writing the bookkeeping.
  if (id !== undefined && queue.ids.includes(id))
    return { book: queue.last > pushed ? announce(queue.last) : book };

  const last = Math.max(queue.last, pushed, read) + 1;
  const events = [...queue.events.filter(({ number }) => number > handled), { number: last, ...event }];
  if (events.length > MAX_WAITING || events.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_WAITING_BYTES)
    throw new WatchError(
      "inbox-full",
      `The inbox ${check} of ${book.watch} is full: it holds 5,000 events or 4 MiB. Push this one again once the watch has handled some.`,
    );
  const ids = id === undefined ? queue.ids : [...queue.ids, id].slice(-REMEMBERED_IDS);
  return { book: announce(last), queue: { ...queue, last, events, ids } };
}

/** Secrets are hidden value by value, so that the item is still JSON. */
const itemOf = (json: string, hide: Hide) => hide(JSON.stringify(hideIn(JSON.parse(json), hide)));

/**
 * The unread events that fit in the gate's backlog, which would drop any more. The rest wait in the queue.
 * `expected` is how many had been pushed before the queue was loaded.
 */
export function nextBatch(
  book: Bookkeeping,
  check: string,
  { queue, expected }: { queue: Queue; expected: number },
  hide: Hide,
): StreamBatch {
  let { read } = countsOf(book, check);
  const held = inFlight(book, check);
  const unread = queue.events.filter(({ number }) => number > read);
  const missing = (unread[0] ? unread[0].number - 1 : expected) - read;
  // A new bookkeeping has counted nothing, so the events that are gone were handled before it.
  const isLost = missing > 0 && expected > read;
  read += Math.max(0, missing);

  const items: string[] = [];
  let room = BACKLOG_LIMIT.characters - held.reduce((sum, { length }) => sum + length, 0);
  for (const { number, json } of unread) {
    const item = itemOf(json, hide);
    const count = held.length + items.length;
    room -= item.length;
    if (count > 0 && (room < 0 || count >= BACKLOG_LIMIT.items)) break;
    items.push(item);
    read = number;
  }
  const note = "Some pushed events are missing from the store, so there is a possible gap.";
  return { items, cursor: { read }, ...(isLost && { note }) };
}

/** The events in flight that hiding has changed, for `act` to get as they came. */
export function originalEvents(book: Bookkeeping, check: string, { events }: Queue, hide: Hide): Original[] {
  const { handled, read } = countsOf(book, check);
  return events
    .filter(({ number }) => number > handled && number <= read)
    .map(({ json }) => ({ key: itemOf(json, hide), text: json }))
    .filter(({ key, text }) => key !== text);
}

/** Whether an event has been pushed between two states of the bookkeeping. */
export function pushedSince(before: Bookkeeping, after: Bookkeeping): boolean {
  return inboxNames(after).some((check) => countsOf(after, check).pushed > countsOf(before, check).pushed);
}

/** Counts what is no longer in flight as handled, and makes a poll due if more is waiting. */
export function settleInboxes(book: Bookkeeping): Bookkeeping {
  const names = inboxNames(book);
  if (names.length === 0) return book;
  const inboxes = { ...book.inboxes };
  let isDue = false;
  for (const check of names) {
    const { pushed, read, handled } = countsOf(book, check);
    inboxes[check] = { pushed, handled: Math.max(handled, read - inFlight(book, check).length) };
    isDue ||= pushed > read && !book.gate.ended && !own(book.gate.tracks, check)?.failing;
  }
  return { ...book, inboxes, ...(isDue && { newsHeld: true }) };
}

/** For a watch whose wakes are dropped: forgets what was read, so that every unhandled event is read again. */
export function unreadInboxes(book: Bookkeeping): Bookkeeping {
  const names = inboxNames(book);
  const tracks = Object.entries(book.gate.tracks).filter(([check]) => !names.includes(check));
  return { ...book, gate: { ...book.gate, tracks: Object.fromEntries(tracks) } };
}
