import { type DraftBasics, type Line, WatchError } from "@watch/core";
import { decideRecord, type Edit, tag } from "@watch/core/internal";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Runbook } from "./runbook.ts";

const RUNBOOK = "runbook";

type Declaring = Pick<Runbook, "standing" | "rules">;

const decide = (
  draft: DraftBasics,
  { rules }: Declaring,
  lineAt: (key: string) => Line | undefined,
  now: number,
) =>
  decideRecord(lineAt, { need: "yes", kind: "standing", ...draft, source: RUNBOOK, by: RUNBOOK }, now, rules);

/** Throws for a declared line that the ledger would not take as standing. */
export function checkDeclared(runbook: Declaring): void {
  const keys = new Set<string>();
  for (const [index, draft] of runbook.standing.entries()) {
    const wrong = (message: string) =>
      new WatchError("bad-runbook", `The runbook: standing.${index}: ${message}`);
    const decided = decide(draft, runbook, () => undefined, 0);
    if (decided.isErr()) throw wrong(decided.error.message);
    if (decided.value.line.kind !== "standing")
      throw wrong("its class is not a standing one. Record it from `act` instead.");
    if (keys.has(draft.key)) throw wrong(`the key "${draft.key}" is declared twice. Give each line its own.`);
    keys.add(draft.key);
  }
}

/**
 * The runbook is the source of the lines that it declares. One is written when it is missing or its
 * declaration has changed, so an edit by hand stands until then, and is retired when it is no longer declared.
 */
export function declareLines(
  book: Bookkeeping,
  runbook: Declaring,
  lines: readonly Line[],
  now: number,
): { book: Bookkeeping; edits: Edit[] } {
  const lineAt = (key: string) => lines.find((line) => line.key === key);
  const declared = runbook.standing.map((draft) => ({ key: draft.key, tag: tag(JSON.stringify(draft)) }));
  const isNew = declared.map(
    (current) => !book.declared.some((old) => old.key === current.key && old.tag === current.tag),
  );
  const withdrawn = book.declared.filter(({ key }) => !declared.some((current) => current.key === key));

  const written = runbook.standing.flatMap((draft, index) =>
    isNew[index] || !lineAt(draft.key)
      ? decide(draft, runbook, lineAt, now)
          .map(({ edit }) => [edit])
          .unwrapOr([])
      : [],
  );
  const edits = [...written, ...withdrawn.map(({ key }) => ({ key, line: null, by: RUNBOOK }))];
  return { book: isNew.includes(true) || withdrawn.length > 0 ? { ...book, declared } : book, edits };
}
