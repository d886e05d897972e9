import { type Instant, orThrow, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { requireKnown } from "../engine/documents.ts";
import { type JournalLine, parseJournalLine } from "../model/journal.ts";
import { checkName, JOURNAL } from "../model/names.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Store } from "../ports/store.ts";

/**
 * The lines that `onEvent` heard, oldest first, as far back as the store keeps them. A torn line is
 * skipped. A name that the store does not know is an error; a runbook that has never run has no lines.
 *
 * @example const wakes = orThrow(await readJournal("deploy", { store })).filter((line) => line.wake);
 */
export function readJournal(
  watch: string | Pick<Runbook, "name">,
  { store, from = 0 }: { store: Store; from?: Instant | undefined },
): Promise<Result<JournalLine[], WatchError>> {
  return toResult(async () => {
    const name = await nameOf(watch, store);
    const lines: JournalLine[] = [];
    for await (const stored of store.read(name, JOURNAL)) {
      const line = parseJournalLine(stored, name);
      if (line && Date.parse(line.at) >= +from) lines.push(line);
    }
    return lines;
  });
}

/** A bare name may be misspelt, so the store must know it. A runbook shows by itself that its watch exists. */
export async function nameOf(watch: string | Pick<Runbook, "name">, store: Store): Promise<string> {
  if (typeof watch === "object") return orThrow(checkName(watch.name));
  await requireKnown(store, watch);
  return watch;
}
