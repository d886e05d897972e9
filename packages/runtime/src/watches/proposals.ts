import { orThrow, systemClock, WatchError } from "@watch/core";
import { quote, toResult, validate } from "@watch/core/internal";
import {
  askToRest,
  decline,
  type Proposal,
  parseThreshold,
  promote,
  type Rest,
  review,
} from "@watch/measure";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { triggerWatch } from "../api/arming.ts";
import { EvidenceStore } from "../engine/evidence.ts";
import { checkName } from "../model/names.ts";
import type { StoreOptions } from "../ports/options.ts";
import {
  type Declared,
  OPERATING_STATE,
  type ProposalState,
  promotedWatches,
  proposalStore,
  restOf,
  rests,
  withProposal,
  withRequest,
} from "./proposal-store.ts";

/** What can be done to an operating state from any process, whether or not it is running. */

type Done<Value> = Promise<Result<Value, WatchError>>;

const words = z.string().check(z.trim(), z.minLength(1, "must not be blank"), z.maxLength(10_000));
const read = <Shape extends z.core.$ZodShape>(shape: Shape, given: unknown, what: string) =>
  orThrow(validate(z.strictObject(shape), given, "usage", what));

async function load(watch: string, { store }: StoreOptions): Promise<ProposalState & { declared: Declared }> {
  const { declared, ...stored } = await proposalStore(store, orThrow(checkName(watch))).read();
  if (declared) return { ...stored, declared };
  throw new WatchError(
    "no-operating-state",
    `${watch} has not run as an operating state. Define it with operatingState, and run it once.`,
  );
}

async function edit(
  watch: string,
  options: StoreOptions,
  change: (stored: ProposalState, now: number) => ProposalState,
): Promise<ProposalState> {
  const { store, clock = systemClock } = options;
  const edited = await proposalStore(store, watch).edit((stored) => ({
    ...change(stored, clock.now()),
    edits: stored.edits + 1,
  }));
  // The edit is stored, so if this fails the next poll finds it.
  await triggerWatch(watch, options);
  return edited;
}

function find({ proposals }: ProposalState, id: string): Proposal {
  const found = proposals.find((proposal) => proposal.id === id);
  if (found) return found;
  const drafts = proposals.filter(({ state }) => state === "draft").map((draft) => draft.id);
  throw new WatchError(
    "unknown-proposal",
    `There is no proposal ${quote(id)}. The drafts are: ${drafts.join(", ") || "none"}.`,
  );
}

function decide(
  watch: string,
  id: string,
  options: StoreOptions,
  change: (proposal: Proposal, now: number) => Result<Proposal, WatchError>,
): Done<Proposal> {
  return toResult(async () => {
    await load(watch, options);
    const edited = await edit(watch, options, (stored, now) => {
      const next = orThrow(change(find(stored, id), now));
      const owed = next.state === "promoted" && next.kind === "change" ? [{ id, dueAt: 0 }] : [];
      return { ...withProposal(stored, next), handovers: [...stored.handovers, ...owed] };
    });
    return find(edited, id);
  });
}

/** Every proposal, oldest first. It writes nothing. */
export function listProposals(watch: string, options: StoreOptions): Done<Proposal[]> {
  return toResult(async () => (await load(watch, options)).proposals);
}

/** Only the owner can, and only once every reviewer has passed it. */
export function promoteProposal(
  watch: string,
  id: string,
  { by }: { by: string },
  options: StoreOptions,
): Done<Proposal> {
  return decide(watch, id, options, (proposal, now) => promote(proposal, by, now));
}

/** Only the owner can. The proposal is kept. */
export function declineProposal(
  watch: string,
  id: string,
  word: { by: string; reason?: string | undefined },
  options: StoreOptions,
): Done<Proposal> {
  return decide(watch, id, options, (proposal, now) => {
    const { by, reason } = read({ by: words, reason: z.optional(words) }, word, "The decision");
    return decline(proposal, by, now, reason);
  });
}

/** Records a reviewer's word on a draft, in place of any earlier one of theirs. */
export function reviewProposal(
  watch: string,
  id: string,
  word: { by: string; passed: boolean; note?: string | undefined },
  options: StoreOptions,
): Done<Proposal> {
  return decide(watch, id, options, (proposal) => {
    const { by, ...verdict } = read(
      { by: words, passed: z.boolean(), note: z.optional(words) },
      word,
      "The review",
    );
    return review(proposal, { reviewer: by, ...verdict });
  });
}

const lastMarker = ({ requests }: ProposalState) => ({ marker: requests.at(-1)?.marker ?? "" });

/** Asks the critic for a proposal about one reply. The note never reaches the agent that replied. */
export function markImprovement(
  watch: string,
  mark: { ask: string; note: string; by: string },
  options: StoreOptions,
): Done<{ marker: string }> {
  return toResult(async () => {
    const { store, clock = systemClock } = options;
    const given = read({ ask: words, note: words, by: words }, mark, "The improvement");
    const stored = await load(watch, options);
    if (rests(stored, OPERATING_STATE))
      throw new WatchError(
        "rested",
        `The ${OPERATING_STATE} intention of ${watch} is rested, so its critic is asked for nothing.`,
      );
    const { evidenceOf } = stored.declared;
    const ask = await new EvidenceStore({ store, watch: evidenceOf }).findAsk(given.ask, clock.now());
    if (!ask)
      throw new WatchError(
        "unknown-ask",
        `The evidence of ${evidenceOf} has no ask ${quote(given.ask)}. Check the id.`,
      );
    const request = { intention: OPERATING_STATE, improvement: { ...given, agent: ask.agent } };
    return lastMarker(await edit(watch, options, (stored) => withRequest(stored, "improvement", request)));
  });
}

/** An agent's wish for a new threshold, such as `usd_today > 5`. It is watched once the agent's owner promotes it. */
export function proposeWatch(
  watch: string,
  wish: { agent: string; when: string },
  options: StoreOptions,
): Done<{ marker: string }> {
  return toResult(async () => {
    const { agent, when } = read({ agent: words, when: words }, wish, "The proposed watch");
    const text = watchable(when, (await load(watch, options)).declared);
    const request = { intention: OPERATING_STATE, watch: { agent, text } };
    return lastMarker(await edit(watch, options, (stored) => withRequest(stored, "watch", request)));
  });
}

/** A threshold in its usual spelling. It throws for one whose metric nothing supplies. */
export function watchable(text: string, { metrics }: Declared): string {
  const { metric, when } = orThrow(parseThreshold(text));
  if (metrics.includes(metric)) return when;
  throw new WatchError(
    "bad-threshold",
    `There is no metric ${quote(metric)}. Use one of: ${metrics.join(", ")}.`,
  );
}

/** Takes one party's word to rest a threshold or an intention. A built-in intention needs two, and until then `at` is `null`. */
export function rest(watch: string, name: string, { by }: { by: string }, options: StoreOptions): Done<Rest> {
  return toResult(async () => {
    const party = read({ by: words }, { by }, "The rest").by;
    const loaded = await load(watch, options);
    const { intentions, thresholds } = loaded.declared;
    const watched = [...thresholds, ...promotedWatches(loaded).map(({ id }) => id)];
    const known = [...intentions, ...watched.map((name) => ({ name, builtIn: false }))];
    const target = known.find((one) => one.name === name);
    if (!target) {
      const names = known.map((one) => one.name).join(", ");
      throw new WatchError(
        "unknown-name",
        `${watch} has no intention or threshold ${quote(name)}. Use one of: ${names}.`,
      );
    }
    let asked: Rest = { by: [], at: null };
    await edit(watch, options, (stored, now) => {
      asked = orThrow(askToRest({ ...target, rest: restOf(stored, name) }, party, now));
      return {
        ...stored,
        rests: [...stored.rests.filter((one) => one.name !== name), { name, rest: asked }],
      };
    });
    return asked;
  });
}
