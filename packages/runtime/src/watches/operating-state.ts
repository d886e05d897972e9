import { type Duration, orThrow, WatchError } from "@watch/core";
import {
  clip,
  functionSchema,
  MINUTE,
  positiveDurationSchema,
  SECOND,
  tag,
  validate,
} from "@watch/core/internal";
import {
  BUILT_IN_INTENTIONS,
  builtInThresholds,
  type Intention,
  ownersOfRed,
  type Proposal,
  type ThresholdDraft,
} from "@watch/measure";
import * as z from "zod/mini";
import { ownPing } from "../decide/pings.ts";
import { isRed, thresholdPings } from "../decide/thresholds.ts";
import { EvidenceStore } from "../engine/evidence.ts";
import type { Check, Checks } from "../model/board.ts";
import type { ThresholdReading } from "../model/bookkeeping.ts";
import { defineWatch } from "../model/define-watch.ts";
import { checkName } from "../model/names.ts";
import type { Runbook, WatchDefinition } from "../model/runbook.ts";
import type { Store } from "../ports/store.ts";
import {
  dueReviewer,
  type Loop,
  type LoopPass,
  nextJob,
  type Promoted,
  type Reviewer,
  type Runner,
} from "./jobs.ts";
import { OPERATING_STATE, type ProposalState, proposalStore, restOf, withRequest } from "./proposal-store.ts";
import { storeSchema, UNBOUNDED } from "./settings.ts";
import { metricNames, promotedCheck, thresholdReadings, worldThreshold } from "./world-checks.ts";

type Passed = Pick<
  WatchDefinition<Checks, unknown, never, undefined, unknown>,
  "every" | "sinks" | "pings" | "latency"
>;

export interface OperatingStateOptions extends Passed {
  /** The world. */
  name: string;
  store: Store;
  /** The watch whose evidence is measured. Default: this one, whose own passes are never evidence. */
  evidenceOf?: string;
  /** `ground_connections` is red from `ceiling - reserve`. */
  ground: { ceiling: number; reserve: number };
  /** Numbers from the host, such as `ground_connections` and `key_checks_failed`. Those two are unknown if left out. */
  metrics?: Checks;
  /** By name. One with the name of a built-in threshold replaces it. */
  thresholds?: Readonly<Record<string, ThresholdDraft>>;
  /** One named `resiliency` gives that built-in intention its runner. */
  intentions?: readonly { name: string; metrics?: readonly string[]; runner?: Runner }[];
  /** The runner of the `operating-state` intention. */
  critic: Runner;
  /** By name. Each must pass a draft before it can be promoted. */
  reviewers?: Readonly<Record<string, Reviewer>>;
  /** Who owns an agent, and so its drafts. */
  ownerOf(agent: string): string | Promise<string>;
  /** Applies a promoted proposal. It is called at least once for each. */
  onPromoted?: ((promoted: Promoted, context: { signal: AbortSignal }) => unknown) | undefined;
  /** How long a runner, a reviewer or `onPromoted` may take. Default: `"2m"`. */
  timeout?: Duration;
}

const optionsSchema = z.strictObject({
  name: z.string(),
  store: storeSchema,
  evidenceOf: z.optional(z.string()),
  ground: z
    .strictObject({ ceiling: z.int().check(z.gte(1)), reserve: z.int().check(z.gte(0)) })
    .check(
      z.refine(({ ceiling, reserve }) => reserve < ceiling, "the reserve must be less than the ceiling"),
    ),
  metrics: z._default(
    z.record(
      z.string(),
      z.custom<Check>((check) => Object(check) === check, "expected a probe or a function"),
    ),
    {},
  ),
  thresholds: z._default(z.record(z.string(), z.custom<ThresholdDraft>()), {}),
  intentions: z._default(
    z.array(
      z.strictObject({
        name: z.string(),
        metrics: z.optional(z.array(z.string())),
        runner: z.optional(functionSchema<Runner>()),
      }),
    ),
    [],
  ),
  critic: functionSchema<Runner>(),
  reviewers: z._default(
    z.record(z.string(), z.union([z.literal("person"), functionSchema<Exclude<Reviewer, "person">>()])),
    {},
  ),
  ownerOf: functionSchema<Loop["ownerOf"]>(),
  onPromoted: z.optional(functionSchema<NonNullable<Loop["onPromoted"]>>()),
  timeout: z._default(positiveDurationSchema, 2 * MINUTE),
});

/**
 * The watch of one world. It pings each red, asks whoever owns it for a proposal, and hands on what
 * a person promotes. A wrong definition throws.
 *
 * @example operatingState({ name: "support", store, ground: { ceiling: 100, reserve: 10 }, ownerOf, critic })
 */
export function operatingState({
  every = "1m",
  sinks,
  pings,
  latency,
  ...options
}: OperatingStateOptions): Runbook {
  const given = orThrow(validate(optionsSchema, options, "bad-runbook", "The operating state"));
  const { name, store, evidenceOf = name } = given;
  const world = {
    document: proposalStore(store, name),
    evidenceStore: new EvidenceStore({ store, watch: orThrow(checkName(evidenceOf)) }),
    metrics: { ground_connections: () => null, key_checks_failed: () => null, ...given.metrics },
    latency,
  };
  const drafts = Object.entries({ ...builtInThresholds(given.ground), ...given.thresholds });
  const thresholds = Object.fromEntries(
    drafts.map(([name, draft]) => [name, worldThreshold(world, name, draft)]),
  );
  const intentions: Intention[] = [
    ...BUILT_IN_INTENTIONS,
    ...given.intentions.filter(({ name, metrics }) => name !== "resiliency" || metrics),
  ];
  const declared = {
    evidenceOf,
    metrics: metricNames(world.metrics),
    thresholds: Object.keys(thresholds),
    intentions: intentions.map(({ name, builtIn = false }) => ({ name, builtIn })),
  };
  checkNames([...declared.thresholds, ...intentions.map(({ name }) => name)]);
  const runners = {
    ...Object.fromEntries(given.intentions.map(({ name, runner }) => [name, runner])),
    [OPERATING_STATE]: given.critic,
  };
  const loop: Loop = { ...given, ...world, declared, runners, timeout: `${given.timeout}ms` };
  const ownersOf = (stored: ProposalState, { metric }: ThresholdReading) =>
    ownersOfRed(
      intentions.map((one) => ({ ...one, rest: restOf(stored, one.name) })),
      metric,
    ).map(({ name }) => name);

  /** Queues one request for each runner of each new red. A threshold that could not be read stays as it was. */
  function withReds(before: ProposalState, all: readonly ThresholdReading[]): ProposalState {
    const cleared = all.filter((one) => !isRed(one)).map(({ name }) => name);
    let stored: ProposalState = {
      ...before,
      declared,
      reds: before.reds.filter((name) => !cleared.includes(name)),
    };
    for (const reading of all.filter((one) => isRed(one) && !before.reds.includes(one.name))) {
      const { state, ...red } = reading;
      stored = { ...stored, reds: [...stored.reds, red.name] };
      for (const intention of ownersOf(stored, reading).filter((owner) => loop.runners[owner]))
        stored = withRequest(stored, `red-${red.name}`, { intention, red });
    }
    return stored;
  }

  return defineWatch({
    name,
    description: `The operating state of ${evidenceOf}.`,
    ...{ every, ...(sinks && { sinks }), ...(pings && { pings }), latency },
    timeout: `${given.timeout + MINUTE}ms`,
    bounds: UNBOUNDED,
    retireAfter: "never",
    selfMeasured: false,
    checks: {
      ...thresholds,
      promoted: promotedCheck(world),
      edits: async () => `${(await world.document.read()).edits} to ${tag(JSON.stringify(declared))}`,
    },
    async act(pass) {
      const before = await world.document.read();
      const all = thresholdReadings(thresholds, before, pass.board);
      const queued = await world.document.edit((stored) => withReds(stored, all));
      for (const reading of all) pingThreshold(pass, reading, ownersOf(queued, reading));
      // Pings go out when the pass ends, so a new red does not wait for a runner.
      const newRed = all.some(
        (one) => isRed(one) && !pass.openPings.some(({ key }) => key === `red:${one.name}`),
      );
      if (!newRed) await nextJob(loop, queued, +pass.now)?.(pass);

      const stored = await world.document.read();
      for (const proposal of stored.proposals)
        if (!dueReviewer(loop, proposal)) announce(pass, name, proposal);
      if (nextJob(loop, stored, +pass.now)) pass.followUp(`${SECOND}ms`, "the next job");
      else if (stored.handovers.length > 0) pass.followUp("1m", "the next job");
    },
  });
}

function checkNames(names: readonly string[]): void {
  const taken = names.find((name, at) => names.indexOf(name) !== at || /^(promoted|edits|p\d+)$/.test(name));
  if (taken !== undefined)
    throw new WatchError(
      "bad-runbook",
      `The name "${taken}" is taken. Give each threshold and intention its own.`,
    );
}

function pingThreshold(pass: LoopPass, reading: ThresholdReading, owners: readonly string[]): void {
  const report = `${reading.name} is red. It belongs to ${owners.join(" and ") || "no intention, as they are rested"}.`;
  for (const request of thresholdPings(reading, report)) {
    if (request.type === "resolve") pass.resolveWith(request.options ?? {}, request.key);
    else pass.ping(ownPing(request.draft));
  }
}

/** A draft is an open ping, so its owner is told once, and it is on the ledger until it is decided. */
function announce(pass: LoopPass, watch: string, proposal: Proposal): void {
  const { id, state, kind, owner, agent, marker, proposedBy, text, reviewers, reviews } = proposal;
  const key = `proposal:${id}`;
  if (state !== "draft") {
    if (pass.openPings.some((open) => open.key === key)) pass.resolveWith({ silent: true }, key);
    return;
  }
  const wordOf = (name: string) => {
    const given = reviews.find(({ reviewer }) => reviewer === name);
    return {
      subject: name,
      value: !given ? "awaited" : given.passed ? "passed" : "not passed",
      source: "the reviews",
    };
  };
  pass.ping(
    ownPing({
      key,
      severity: "info",
      report: `${owner}: ${proposedBy} proposes a ${kind} for ${agent}, from ${marker}. It waits for you as ${id} in \`watchctl proposal list ${watch}\`.`,
      evidence: [{ subject: id, value: clip(text, 500), source: marker }, ...reviewers.map(wordOf)],
    }),
  );
}
