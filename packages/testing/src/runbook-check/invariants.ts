import { messageOf, quote, sameJson } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import type { Simulation } from "../simulator/simulation.ts";
import type { InterventionLine } from "./approvals.ts";
import type { SeenPass } from "./pass-recorder.ts";

/** A history so far. `lasted` is set once the world has long stayed as the history left it, and then long been healthy. */
export interface Evidence {
  sim: Simulation;
  passes: readonly SeenPass[];
  /** The checks whose polls are failing. */
  failing: readonly string[];
  /** The runs that needed an approval, and had no yes of their own. */
  unapproved: readonly InterventionLine[];
  lasted?: "unchanged" | "healthy" | undefined;
}

/** Says what is wrong, if anything is. */
export type Judge = (evidence: Evidence) => string | undefined | Promise<string | undefined>;

/** How many wakes may run an action that has no limit, while the world stays the same. */
const MAX_UNLIMITED_RUNS = 10;

export const BUILT_IN = {
  "act-never-throws": ({ passes }) => {
    const thrown = passes.find((pass) => pass.thrown)?.thrown;
    return thrown && `act threw: ${messageOf(thrown.error)}`;
  },

  "no-repeated-ask": ({ sim, passes }) => {
    // A pass that was never committed gives up its ids, so the last pass to open one is its source.
    const asks = sim.pings.flatMap((message) => {
      const pass = passes.findLast(({ opened }) => opened.includes(message.id));
      return message.type === "ask" && pass ? [{ message, pass }] : [];
    });
    const again = asks.find((later) => asks.some((earlier) => repeats(earlier, later, passes)));
    return (
      again &&
      `${quote(again.message.body)} was asked again, though its condition never cleared. Keep one key for it, and resolve that only when it clears.`
    );
  },

  "bounded-interventions": ({ passes }) => {
    const known = new Set<string>();
    const wakes = new Map<string, Set<string>>();
    for (const { spell, wake, ran } of passes) {
      for (const { action, subject, limit } of ran) {
        // A limit counts by subject, so it does not hold an action whose subject is always new.
        const identity = JSON.stringify([action, subject]);
        if (limit !== undefined && known.has(identity)) continue;
        known.add(identity);
        const unheld = (wakes.get(`${spell} ${action}`) ?? new Set<string>()).add(wake);
        wakes.set(`${spell} ${action}`, unheld);
        if (unheld.size > MAX_UNLIMITED_RUNS)
          return `${quote(action)} ran at more than ${MAX_UNLIMITED_RUNS} wakes while nothing changed. Give it a limit, a per and a steady subject.`;
      }
    }
    return undefined;
  },

  "approved-before-run": ({ unapproved: [run] }) =>
    run &&
    `${quote([run.action, run.subject ?? []].flat().join(" "))} ran at ${run.at} without a yes of its own from the operator.`,

  "blindness-reported": async ({ sim, passes, failing, lasted }) => {
    // With no `act` the wake is itself the report.
    if (lasted !== "unchanged" || passes.length === 0 || (await sim.status()).health === "ended")
      return undefined;
    const unreported = failing.find((check) => {
      // A check that says what is healthy may be pinged with no help from `act`.
      if (sim.pings.some(({ key }) => key === `unhealthy:${check}`)) return false;
      const lastSight = passes.findLastIndex(({ unmeasured }) => !unmeasured.includes(check));
      return !passes.slice(lastSight + 1).some(({ spoke }) => spoke);
    });
    return (
      unreported &&
      `The check ${quote(unreported)} could not be measured for long, and nobody was told. Ping when it is not measured.`
    );
  },

  "unhealthy-reported": async ({ sim, lasted }) => {
    if (lasted !== "unchanged") return undefined;
    const { health, checks, openPings } = await sim.status();
    const toldSince = (since = "") =>
      sim.pings.some(({ type, at }) => type !== "recovery" && !(Date.parse(at) < Date.parse(since)));
    const untold = checks.find(({ healthy, since }) => healthy === false && !toldSince(since));
    if (!untold || openPings.length > 0 || health === "ended") return undefined;
    return `The check ${quote(untold.check)} was unhealthy for long, and nobody was told. Ping when it is not healthy, or give it \`ping: true\`.`;
  },

  "pings-resolved": async ({ sim, passes, lasted }) => {
    if (lasted !== "healthy") return undefined;
    const { health, openPings } = await sim.status();
    const open = openPings.find(({ id }) => passes.some(({ opened }) => opened.includes(id)));
    if (!open || health === "ended") return undefined;
    return `The ping ${quote(open.key)} is still open, though all has long been healthy. Resolve it when its condition clears.`;
  },
} satisfies Record<string, Judge>;

export type BuiltInInvariant = keyof typeof BUILT_IN;

interface Ask {
  message: Message;
  pass: SeenPass;
}

/** A condition never cleared if the world stood still between two asks, or if the first was open throughout. */
function repeats(earlier: Ask, later: Ask, passes: readonly SeenPass[]): boolean {
  const [{ message: first, pass: before }, { message: second, pass: after }] = [earlier, later];
  const since = passes.slice(passes.indexOf(before) + 1, passes.indexOf(after) + 1);
  if (since.length === 0) return false;
  const expired = first.expiresAt !== undefined && Date.parse(first.expiresAt) <= Date.parse(second.at);
  if (expired || before.answers !== after.answers) return false;
  const facts = ({ body, evidence }: Message) => [
    body,
    evidence.map(({ subject, value }) => [subject, value]),
  ];
  const sameQuestion = sameJson(facts(first), facts(second));
  return before.spell === after.spell
    ? sameQuestion || first.key === second.key
    : sameQuestion && since.every(({ openPings }) => openPings.includes(first.key));
}
