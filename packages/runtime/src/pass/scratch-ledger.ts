import { type DraftBasics, linesOf, type WatchError } from "@watch/core";
import { decideRecord, decideRetire, type Edit, ofClass } from "@watch/core/internal";
import type { Run } from "../running/run.ts";
import type { Begun } from "./begin.ts";
import { noting } from "./noting.ts";
import type { Pass, PassLine } from "./pass.ts";
import { passLine } from "./pass-lines.ts";

export interface ScratchLedger {
  methods: Pick<Pass, "lines" | "record" | "retire">;
  edits: readonly Edit[];
  /** The refused lines, each with its home. */
  sent: readonly { destination: string; line: DraftBasics }[];
}

/** The ledger as `act` sees it: its own edits show at once, and reach the file only through the commit. */
export function scratchLedger(
  { runbook: { rules }, books: { book }, clock }: Run,
  { ledger, remeasured }: Begun,
  refused: (what: string, error: WatchError) => void,
): ScratchLedger {
  const byKey = new Map(linesOf(ledger).map((line) => [line.key, line]));
  const edits: Edit[] = [];
  const sent: ScratchLedger["sent"][number][] = [];

  function lines(): PassLine[];
  function lines<Fields>(name: string): PassLine<Fields>[];
  function lines(name?: string): PassLine[] {
    const all = [...byKey.values()].map((line) => passLine(line, remeasured, book));
    return name === undefined ? all : ofClass(all, name, rules);
  }

  const methods: ScratchLedger["methods"] = {
    lines,
    record: (draft) =>
      decideRecord((key) => byKey.get(key), draft, clock.now(), rules)
        .map(({ edit, ...placed }) => {
          byKey.set(edit.key, placed.line);
          edits.push(edit);
          return placed;
        })
        .mapErr(
          noting((refusal) => {
            refused(String(draft?.key), refusal);
            sent.push(refusal);
          }),
        ),
    retire: (key, { by } = {}) =>
      decideRetire(byKey.get(key), key, by)
        .andTee(() => byKey.delete(key))
        .andTee((edit) => edits.push(edit))
        .map(() => undefined)
        .mapErr(noting((error) => refused(key, error))),
  };
  return { methods, edits, sent };
}
