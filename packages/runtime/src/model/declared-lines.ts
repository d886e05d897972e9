import { type DraftBasics, type Line, WatchError } from "@watch/core";
import { decideRecord, type Edit, sameJson, tag } from "@watch/core/internal";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Runbook } from "./runbook.ts";

const RUNBOOK = "runbook";

export type Declaring = Pick<Runbook, "standing" | "rules" | "definedAt" | "savedAt" | "origins">;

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
    const skill = runbook.origins[`line ${draft?.key}`];
    const where = skill ? `the line "${draft.key}" of the skill "${skill}"` : `standing.${index}`;
    const wrong = (message: string) => new WatchError("bad-runbook", `The runbook: ${where}: ${message}`);
    const decided = decide(draft, runbook, () => undefined, 0);
    if (decided.isErr()) throw wrong(decided.error.message);
    if (decided.value.line.kind !== "standing")
      throw wrong("its class is not a standing one. Record it from `act` instead.");
    if (keys.has(draft.key)) throw wrong(`the key "${draft.key}" is declared twice. Give each line its own.`);
    keys.add(draft.key);
  }
}

/** Whether another process has taken up a later version of the runbook. */
export function isOutdated(book: Bookkeeping, { definedAt }: Pick<Runbook, "definedAt">): boolean {
  return definedAt < (book.definedAt ?? 0);
}

const asDeclared = (draft: DraftBasics, runbook: Declaring) =>
  decide(draft, runbook, () => undefined, 0).unwrapOr(undefined)?.line;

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
  if (isOutdated(book, runbook)) return { book, edits: [] };
  const lineAt = (key: string) => lines.find((line) => line.key === key);
  const edits: Edit[] = [];
  const declared = runbook.standing.map((draft): Bookkeeping["declared"][number] => {
    const skill = runbook.origins[`line ${draft.key}`];
    const current = { key: draft.key, tag: tag(JSON.stringify(draft)), ...(skill && { skill }) };
    const line = lineAt(draft.key);
    const anothers = line?.kind === "standing" && line.exempt && line.source !== RUNBOOK;
    if (line && !anothers && book.declared.some(({ key, tag }) => key === current.key && tag === current.tag))
      return current;
    const decided = decide(draft, runbook, lineAt, now).andTee(({ edit }) => edits.push(edit));
    return decided.isOk() ? current : { ...current, unwritten: asDeclared(draft, runbook) };
  });
  const withdrawn = book.declared.filter(({ key }) => !declared.some((current) => current.key === key));
  const { savedAt = 0, definedAt } = runbook;
  const dated = savedAt > (book.savedAt ?? 0) ? { ...book, savedAt } : book;
  return {
    book: sameJson(declared, book.declared) ? dated : { ...dated, declared, definedAt },
    edits: [...edits, ...withdrawn.map(({ key }) => ({ key, line: null, by: RUNBOOK }))],
  };
}

/** The declared lines that bind although the ledger lacks them: those whose key is taken, and an outdated runbook's own. */
export function unwrittenLines(book: Bookkeeping, runbook: Declaring, lines: readonly Line[]): Line[] {
  const missing = isOutdated(book, runbook)
    ? runbook.standing.filter(({ key }) => !lines.some((line) => line.key === key))
    : [];
  return [
    ...book.declared.flatMap(({ unwritten }) => unwritten ?? []),
    ...missing.flatMap((draft) => asDeclared(draft, runbook) ?? []),
  ];
}
