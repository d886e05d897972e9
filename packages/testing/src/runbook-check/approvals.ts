import { guard, type Line } from "@watch/core";
import { own } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import type { JournalLine, Runbook } from "@watch/runtime";
import type { SimulateOptions } from "../simulator/options.ts";
import { asksToApprove } from "../simulator/outcomes.ts";
import type { Simulation } from "../simulator/simulation.ts";

export type InterventionLine = Extract<JournalLine, { event: "intervention" }>;

/** Whether an action, or a prohibition that is there from the start, can ask for an approval. */
export function mayAskApproval({ actions, standing }: Runbook, { ledger = [] }: SimulateOptions): boolean {
  return (
    Object.values(actions).some(({ approval }) => approval) ||
    standing.some(({ unless }) => unless) ||
    (typeof ledger === "string" ? /\bunless\b/i.test(ledger) : ledger.some(({ unless }) => unless))
  );
}

/** Matches each run that needed an approval to a yes. It counts the yeses itself, so as not to take the runtime's word for them. */
export class ApprovalAudit {
  /** The asks that got a yes in time, by id. */
  readonly #granted = new Map<string, Message>();
  readonly #spent = new Set<string>();
  readonly #unapproved: InterventionLine[] = [];
  #reviewed = 0;
  #first: readonly Line[] | undefined;
  #last: readonly Line[] = [];

  constructor(private readonly runbook: Runbook) {}

  saidYes(ask: Message, now: Date): void {
    if (ask.expiresAt === undefined || now.getTime() < Date.parse(ask.expiresAt))
      this.#granted.set(ask.id, ask);
  }

  /**
   * Judges what ran since the last review, by the lines that stood throughout and those that the history began with.
   * The operator retires none in a history, so one of those that is gone was retired by `act`, and excuses nothing.
   */
  review(sim: Simulation, holds: (condition: string) => boolean): readonly InterventionLine[] {
    const { journal, ledger } = sim;
    this.#first ??= ledger;
    const kept = this.#last.filter(({ key }) => ledger.some((line) => line.key === key));
    const asking = [...this.#first, ...kept].filter(
      (line) => line.kind === "standing" && line.unless === "approved" && (!line.while || holds(line.while)),
    );
    for (const line of journal.slice(this.#reviewed)) {
      if (line.event !== "intervention" || line.outcome !== "began") continue;
      const { action, subject } = line;
      const needsYes =
        own(this.runbook.actions, action)?.approval ||
        guard({ action, subject }, { watch: this.runbook.name, lines: asking }).code === "needs-approval";
      if (needsYes && !this.#spend(line)) this.#unapproved.push(line);
    }
    this.#reviewed = journal.length;
    this.#last = ledger;
    return this.#unapproved;
  }

  #spend(run: InterventionLine): boolean {
    const ask = this.#granted.get(run.approval ?? "");
    if (!ask || this.#spent.has(ask.id) || !asksToApprove(ask, run)) return false;
    this.#spent.add(ask.id);
    return true;
  }
}
