import * as z from "zod/mini";
import type { Committed, Write } from "../../ports/store.ts";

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
