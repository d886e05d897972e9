import type { Clock } from "@watch/core";
import { formatTime, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Claim, Claimant, Committed, Write } from "../../ports/store.ts";
import type { Cell } from "./values.ts";

/** A watch's claim, epoch and documents. They share a key, so one compare-and-set both fences and commits. */
export const headSchema = z.object({
  epoch: z.int(),
  lease: z.nullable(
    z.object({
      since: z.number(),
      until: z.number(),
      sign: z.optional(
        z.object({ polls: z.int(), polledAt: z.number(), nextPollAt: z.nullable(z.number()) }),
      ),
    }),
  ),
  commits: z.int(),
  /** The last commit that was not an owner's. */
  visited: z.int(),
  /** One with no text has been moved to a key of its own. */
  documents: z.array(z.object({ name: z.string(), version: z.int(), text: z.optional(z.string()) })),
});
export type Head = z.infer<typeof headSchema>;

export const NEW_HEAD: Head = { epoch: 0, lease: null, commits: 0, visited: 0, documents: [] };

export const findDocument = (head: Head | undefined, document: string) =>
  head?.documents.find(({ name }) => name === document);

export const isHeld = (lease: Head["lease"] | undefined, now: number) => lease != null && lease.until > now;

export function decideCommit(
  head: Head,
  writes: readonly Write[],
  epoch: number | undefined,
): { next?: Head; result: Committed } {
  if (epoch !== undefined && epoch !== head.epoch) return { result: { outcome: "fenced" } };
  if (writes.some(({ document, version }) => findDocument(head, document)?.version.toString() !== version))
    return { result: { outcome: "conflict" } };
  if (writes.length === 0) return { result: { outcome: "committed", versions: [] } };

  const version = head.commits + 1;
  const documents = [
    ...head.documents.filter(({ name }) => !writes.some(({ document }) => document === name)),
    ...writes.map(({ document, text }) => ({ name: document, version, text })),
  ];
  return {
    next: { ...head, documents, commits: version, visited: epoch === undefined ? version : head.visited },
    result: { outcome: "committed", versions: writes.map(() => String(version)) },
  };
}

/** A renewal also carries the sign of life, which must stay fresh however long the lease is. */
const LONGEST_BETWEEN_RENEWALS = 30 * SECOND;

/** Takes a watch's lease unless someone holds it, and renews it until it is released or taken over. */
export async function takeLease(
  cell: Cell<Head>,
  claimant: Claimant,
  { clock, length }: { clock: Clock; length: number },
): Promise<Claim | { owner: string }> {
  const taken = await cell.change<{ owner: string } | { epoch: number; before: Head }>((head = NEW_HEAD) => {
    const now = clock.now();
    if (head.lease && isHeld(head.lease, now)) {
      const { since, until } = head.lease;
      const owner = `a process that claimed it at ${formatTime(since)}, whose lease lasts until ${formatTime(until)}`;
      return { result: { owner } };
    }
    // The time keeps epochs rising even if the key is lost.
    const epoch = Math.max(head.epoch + 1, Math.floor(now));
    const lease = { since: now, until: now + length };
    return { next: { ...head, epoch, lease }, result: { epoch, before: head } };
  });
  if ("owner" in taken) return taken;

  const { epoch, before } = taken;
  let { visited } = before;
  let released = false;
  const renew = async () => {
    const head = await cell.change((head) => {
      if (head?.epoch !== epoch || !head.lease) return { result: undefined };
      const lease = { ...head.lease, until: clock.now() + length, sign: claimant.signOfLife() };
      return { next: { ...head, lease }, result: head };
    });
    if (!released && head?.visited !== visited) claimant.changed();
    visited = head?.visited ?? visited;
    return head !== undefined;
  };
  const renewLater = (): (() => void) =>
    clock.after(Math.min(length / 4, LONGEST_BETWEEN_RENEWALS), async () => {
      // One that fails is tried again. If the store stays down, the owner's next commit says why.
      const held = await renew().catch(() => true);
      if (held && !released) cancel = renewLater();
    });
  let cancel = renewLater();

  const release = async () => {
    released = true;
    cancel();
    await cell.change((head) => ({
      next: head?.epoch === epoch && head.lease ? { ...head, lease: null } : undefined,
      result: undefined,
    }));
  };
  return { epoch, predecessor: before.lease?.sign, release };
}
