import { binds, type Conditions, judgeDispatch, type Ledger, type StandingLine } from "@watch/core";
import { forbids, hashText, messageOf, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { holds, standingLines } from "../decide/standing.ts";
import { type Bookkeeping, type Decision, withReasons } from "../model/bookkeeping.ts";
import { describeAction, type Identity } from "../model/intervention.ts";
import type { CitedDocument, JudgedDispatch, Remeasured } from "../model/pass.ts";
import type { Reason } from "../model/reason.ts";
import { readStoredLedger } from "./ledger.ts";
import { pollProbe } from "./poller.ts";
import type { Run } from "./watch.ts";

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
  await run.writer.note([{ event: "poll-failed", check: "dispatches", error, wake: false, at: reading.at }]);
  return null;
}

/** A prohibition that has refused an action is watched until it no longer would, since that is news to whoever was refused. */

const MAX_FORBIDDEN = 100;

/** Remembers one refused action for each prohibition. */
export function withForbidden(book: Bookkeeping, by: string, { action, subject }: Identity): Bookkeeping {
  if (book.forbidden.some((known) => known.by === by)) return book;
  return { ...book, forbidden: [...book.forbidden, { by, action, subject }].slice(-MAX_FORBIDDEN) };
}

/** Reads the ledger and measures the conditions of the prohibitions that are being watched. */
export async function lookForLifts(run: Run): Promise<void> {
  const { forbidden, lease, edits } = run.writer.book;
  // The ledger may not have the lines of a pass until it is over, and its edits are applied.
  if (lease || edits.length > 0) return;
  const loaded = await readStoredLedger(run.home);
  if (loaded.isErr() || !loaded.value.stored) return;
  const lines = standingLines(loaded.value.ledger).filter(({ key }) =>
    forbidden.some(({ by }) => by === key),
  );
  const conditions = await measureConditions(run, lines);
  const lifted = forbidden.filter((refused) => !stillForbids(refused, lines, conditions));
  if (lifted.length > 0) await run.writer.update((book) => takeLifts(book, lifted));
}

type Forbidden = Bookkeeping["forbidden"][number];

function stillForbids(refused: Forbidden, lines: readonly StandingLine[], conditions: Conditions): boolean {
  return lines.some((line) => line.key === refused.by && forbids(line, refused) && binds(line, conditions));
}

function takeLifts(book: Bookkeeping, lifted: readonly Forbidden[]): Decision {
  const over = book.forbidden.filter(({ by }) => lifted.some((one) => one.by === by));
  const reasons = over.map(
    (refused): Reason => ({
      event: "lifted",
      reason: `${refused.by} no longer forbids ${describeAction(refused)}`,
      key: refused.by,
    }),
  );
  const forbidden = book.forbidden.filter((refused) => !over.includes(refused));
  return { book: withReasons({ ...book, forbidden }, book.end ? [] : reasons) };
}
