import {
  type Conditions,
  type DispatchVerdict,
  judgeDispatch,
  type Ledger,
  linesOf,
  type StandingLine,
} from "@watch/core";
import { hashText, messageOf, own, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Bookkeeping } from "../books/bookkeeping.ts";
import type { Reason } from "../books/reason.ts";
import { holds, pollProbe } from "../running/poll-probe.ts";
import type { Run } from "../running/run.ts";

/** A cited document as it is now. `text` is `null` if it cannot be read. */
export interface CitedDocument {
  path: string;
  text: string | null;
  error?: string;
  hash: string;
}

export interface JudgedDispatch {
  id: string;
  verdict: DispatchVerdict;
}

export interface Remeasured {
  conditions: Conditions;
  documents: CitedDocument[];
  /** `null` if they could not be listed. */
  dispatches: JudgedDispatch[] | null;
}

export function standingLines(ledger: Ledger): StandingLine[] {
  return linesOf(ledger).filter((line) => line.kind === "standing");
}

/** Measures all that the standing lines rest on. Only the runbook's probes run: the ledger just names them. */
export async function remeasure(run: Run, ledger: Ledger): Promise<Remeasured> {
  const lines = standingLines(ledger);
  const conditions = await measureConditions(run, lines);
  const documents: CitedDocument[] = [];
  for (const path of new Set(lines.flatMap(({ cites }) => cites?.path ?? [])))
    documents.push(await readDocument(run, path));
  return { conditions, documents, dispatches: await judgeDispatches(run) };
}

export async function measureConditions(run: Run, lines: readonly StandingLine[]): Promise<Conditions> {
  const cited = new Set(lines.map((line) => line.while));
  const conditions: Record<string, boolean | null> = {};
  for (const [name, probe] of Object.entries(run.runbook.conditions)) {
    if (cited.has(name)) conditions[name] = holds(await pollProbe(run, probe));
  }
  return conditions;
}

async function readDocument({ options }: Run, path: string): Promise<CitedDocument> {
  try {
    const text = await options.host?.readDocument?.(path);
    if (text === undefined) throw new Error("This host cannot read documents.");
    return { path, text, hash: await hashText(text) };
  } catch (thrown) {
    return { path, text: null, error: messageOf(thrown), hash: "unreadable" };
  }
}

const instant = z.union([z.number(), z.date()]);
const dispatchesSchema = z.array(
  z.object({ id: z.string(), running: z.boolean(), lastSeenAt: instant, messagedAt: z.optional(instant) }),
);

export async function judgeDispatches(run: Run): Promise<JudgedDispatch[] | null> {
  const { dispatches } = run.runbook;
  if (!dispatches) return [];
  const reading = await pollProbe(run, dispatches.list);
  const listed = validate(
    dispatchesSchema,
    reading.measured ? reading.value : undefined,
    "bad-dispatch",
    "The dispatches",
  );
  if (listed.isOk())
    return listed.value.map((one) => ({
      id: one.id,
      verdict: judgeDispatch(one, dispatches, run.clock.now()),
    }));
  const error = reading.measured ? listed.error.message : reading.error;
  await run.books.note([{ event: "poll-failed", check: "dispatches", error, wake: false, at: reading.at }]);
  return null;
}

/** The document that has changed since a line was written from it, and so outranks the line. */
export function outranking(
  line: StandingLine,
  documents: readonly CitedDocument[],
  { measured }: Bookkeeping,
): CitedDocument | undefined {
  const document = documents.find(({ path }) => path === line.cites?.path);
  const writtenFrom =
    line.cites?.hash ??
    measured.documents.find(({ path }) => path === document?.path)?.first ??
    document?.hash;
  return document?.hash === writtenFrom ? undefined : document;
}

/** What is news in a re-measurement, and the record to compare the next one with. */
export function newsIn(
  found: Remeasured,
  ledger: Ledger,
  book: Bookkeeping,
): { reasons: Reason[]; measured: Bookkeeping["measured"] } {
  const before = book.measured;
  const reasons: Reason[] = [];
  for (const [condition, holds] of Object.entries(found.conditions)) {
    const was = own(before.conditions, condition);
    const reason = `${condition} ${holds === null ? "cannot be measured" : `is now ${holds}`}`;
    if (was !== undefined && was !== holds) reasons.push({ event: "condition", reason, condition, holds });
  }

  const outranked = new Set(standingLines(ledger).map((line) => outranking(line, found.documents, book)));
  const documents = found.documents.map((document) => {
    const { path, hash } = document;
    const known = before.documents.find((seen) => seen.path === path);
    const reason =
      document.text === null
        ? `${path} cannot be read`
        : `${path} has changed, and outranks the line that cites it`;
    if (outranked.has(document) && known?.last !== hash) reasons.push({ event: "document", reason, path });
    return { path, first: known?.first ?? hash, last: hash };
  });

  for (const { id, verdict } of found.dispatches ?? []) {
    const was = before.dispatches.find((seen) => seen.id === id)?.verdict;
    const notable =
      verdict === "silent" || verdict === "wedged" || (verdict === "finished" && was !== undefined);
    if (notable && was !== verdict)
      reasons.push({ event: "dispatch", reason: `${id} is ${verdict}`, dispatch: id, verdict });
  }
  return {
    reasons,
    measured: { conditions: found.conditions, documents, dispatches: found.dispatches ?? before.dispatches },
  };
}
