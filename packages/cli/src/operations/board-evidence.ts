import { clip, codeSuffix, own } from "@watch/core/internal";
import type { EvidenceDraft } from "@watch/ping";
import { ABSENT, LISTED } from "@watch/probe/internal";
import { loadBookkeeping } from "@watch/runtime/internal";
import type { Project } from "./project.ts";

const MAX_ENTRIES = 10;
const LOG_LINES = 3;

/** The stored board as evidence, with what is unhealthy or new first. It polls nothing, and is empty before the first poll. */
export async function boardEvidence({ store }: Project, name: string): Promise<EvidenceDraft[]> {
  const { book } = await loadBookkeeping(store, name);
  if (!book) return [];
  const moves = book.wake?.moves ?? [];
  const entries = Object.entries(book.gate.tracks).flatMap(([subject, track]) => {
    const { state, stream, inSet, health, at } = track;
    const source = own(book.profile.checks, inSet?.check ?? subject);
    if (!state || source === undefined || [ABSENT, LISTED].includes(state.fingerprint)) return [];
    const move = moves.find(({ check, item }) => check === (inSet?.check ?? subject) && item === inSet?.item);
    const value =
      state.kind !== "value"
        ? `cannot be measured: ${state.error}`
        : stream
          ? newest(move?.backlog?.items ?? [])
          : `${clip(state.text, 400) || "empty"}${codeSuffix(state)}`;
    const rank = health?.healthy === false ? 0 : move ? 1 : 2;
    return { rank, entry: { subject, value, source, at } };
  });
  return entries
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_ENTRIES)
    .map(({ entry }) => entry);
}

function newest(items: readonly unknown[]): string {
  const texts = items
    .slice(-LOG_LINES)
    .map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return texts.join("\n") || "nothing new";
}
