import { type Json, type Reading, streamReading } from "@watch/core";
import { emptyBacklog, joinBacklogs } from "../gate/backlog.ts";

type Lines = Reading<readonly string[]>;

const MAX_NOTES = 3;

/**
 * Reads batch after batch, to the end of a log or until `stopAt`, and gives them as one reading. That keeps what
 * a backlog would keep, counts the rest, and is unhealthy if any batch was.
 */
export async function catchUp(
  first: Lines,
  readFrom: (cursor: Json) => Promise<Lines>,
  stopAt: number,
): Promise<Lines> {
  if (!first.measured || !first.stream?.behindBytes) return first;
  let { stream: last, healthy } = first;
  let backlog = joinBacklogs(emptyBacklog, { items: [...last.items], dropped: 0 });
  const notes = new Set([last.note]);
  while (last.behindBytes && performance.now() < stopAt) {
    const next = await readFrom(last.cursor);
    // What has been read is kept. The next poll starts at the batch that failed, and reports it.
    if (!next.measured || !next.stream) break;
    last = next.stream;
    backlog = joinBacklogs(backlog, { items: [...last.items], dropped: 0 });
    if (notes.size <= MAX_NOTES) notes.add(last.note);
    if (last.items.length > 0) healthy &&= next.healthy;
  }
  const note = [...notes].filter(Boolean).join(" ");
  const reading = streamReading({ ...last, ...backlog, ...(note && { note }) });
  return {
    ...first,
    ...reading,
    source: first.source,
    at: first.at,
    ...(healthy !== undefined && { healthy }),
  };
}
