import { type Duration, orThrow } from "@watch/core";
import { hideSecrets, MINUTE, messageOf, own, validate } from "@watch/core/internal";
import { type Evidence, type Proposal, propose, review } from "@watch/measure";
import * as z from "zod/mini";
import { ownPing } from "../decide/pings.ts";
import type { JsonDocument } from "../engine/documents.ts";
import type { EvidenceStore } from "../engine/evidence.ts";
import type { Pass } from "../model/pass.ts";
import {
  type Declared,
  type Improvement,
  OPERATING_STATE,
  type ProposalState,
  type Red,
  type Request,
  rests,
  withProposal,
} from "./proposal-store.ts";
import { watchable } from "./proposals.ts";

type Maybe<Value> = Value | Promise<Value>;

const offerSchema = z.strictObject({
  agent: z.string(),
  text: z.string(),
  kind: z.optional(z.enum(["change", "watch"])),
});

/** Answers a red or a marked improvement with a change to one agent, a new threshold, or nothing. */
export type Runner = (
  request: {
    marker: string;
    red?: Red | undefined;
    improvement?: Improvement | undefined;
    evidence: Evidence;
  },
  context: { signal: AbortSignal },
) => Maybe<z.infer<typeof offerSchema> | undefined>;

const verdictSchema = z.object({ passed: z.boolean(), note: z.optional(z.string()) });

/** A function is asked once about each draft. A `"person"` answers through `reviewProposal`. */
export type Reviewer =
  "person" | ((proposal: Proposal, context: { signal: AbortSignal }) => Maybe<z.infer<typeof verdictSchema>>);

/** All that reaches an agent. The notes, thumbs and reviews behind it do not. */
export type Promoted = Pick<Proposal, "id" | "agent" | "text">;

/** The consumer's side of the loop. */
export interface Loop {
  document: JsonDocument<ProposalState>;
  declared: Declared;
  evidenceStore: EvidenceStore;
  runners: Readonly<Record<string, Runner | undefined>>;
  reviewers: Readonly<Record<string, Reviewer>>;
  ownerOf(agent: string): Maybe<string>;
  onPromoted?: ((promoted: Promoted, context: { signal: AbortSignal }) => unknown) | undefined;
  timeout: Duration;
}

export type LoopPass = Pick<
  Pass,
  "now" | "signal" | "hop" | "warn" | "notify" | "ping" | "resolve" | "resolveWith" | "followUp" | "openPings"
>;

/** The next call to the consumer's code. A pass makes one, so that a slow one holds up little, and each result is stored as it comes. */
export function nextJob(
  loop: Loop,
  stored: ProposalState,
  now: number,
): ((pass: LoopPass) => Promise<void>) | undefined {
  for (const proposal of stored.proposals) {
    const [name, reviewer] = dueReviewer(loop, proposal) ?? [];
    if (name && reviewer) return (pass) => putTo(loop, name, reviewer, proposal, pass);
  }
  const request = stored.requests.find(
    ({ settled, watch, intention }) => !settled && (watch || !rests(stored, intention)),
  );
  if (request) return (pass) => draft(loop, request, pass);
  // Last, because it alone is retried, and could starve the rest.
  const owed = stored.handovers.find(({ dueAt }) => dueAt <= now);
  const promoted = stored.proposals.find(({ id }) => id === owed?.id);
  return promoted && ((pass) => handOver(loop, promoted, pass));
}

/** A reviewer that is a function, and has not been asked about this draft. */
export function dueReviewer({ reviewers }: Loop, proposal: Proposal) {
  for (const name of proposal.state === "draft" ? proposal.reviewers : []) {
    const reviewer = own(reviewers, name);
    if (typeof reviewer === "function" && !proposal.reviews.some((one) => one.reviewer === name))
      return [name, reviewer] as const;
  }
  return undefined;
}

/** Why a call failed, noted in the journal. A stop is no failure of the consumer's, so it is thrown on. */
function noted(pass: LoopPass, subject: string, thrown: unknown) {
  pass.signal.throwIfAborted();
  const value = hideSecrets(messageOf(thrown));
  pass.warn(subject, value);
  return { subject, value, source: "the journal" };
}

async function draft(loop: Loop, request: Request, pass: LoopPass): Promise<void> {
  const { marker, intention, red, improvement, watch } = request;
  const { evidence } = await loop.evidenceStore.read(+pass.now);
  const id = `p${(await loop.document.read()).proposals.length + 1}`;
  const runner = intention === OPERATING_STATE ? "the critic" : `the runner of ${intention}`;
  const ask = async (signal: AbortSignal) => {
    const answer = watch
      ? { ...watch, kind: "watch" }
      : await own(loop.runners, intention)?.({ marker, red, improvement, evidence }, { signal });
    if (answer == null) return void pass.warn(marker, `Nothing was proposed by ${runner}.`);
    const offer = orThrow(validate(offerSchema, answer, "bad-proposal", "The proposal"));
    const text = offer.kind === "watch" ? watchable(offer.text, loop.declared) : offer.text;
    const people = {
      owner: await loop.ownerOf(offer.agent),
      proposedBy: watch?.agent ?? runner,
      reviewers: Object.keys(loop.reviewers),
    };
    return orThrow(propose({ ...offer, ...people, id, marker, text }, pass.now));
  };
  const proposal = await pass.hop("The runner", ask, { timeout: loop.timeout }).catch((thrown) => {
    const report = `No proposal came of ${marker}, and it will not be asked for again.`;
    pass.notify(ownPing({ key: `no-proposal:${marker}`, report, evidence: [noted(pass, marker, thrown)] }));
  });
  await loop.document.edit((stored) => ({
    ...(proposal ? withProposal(stored, proposal) : stored),
    requests: stored.requests.map((one) => (one.marker === marker ? { ...one, settled: true } : one)),
  }));
}

async function putTo(
  loop: Loop,
  name: string,
  reviewer: Exclude<Reviewer, "person">,
  proposal: Proposal,
  pass: LoopPass,
): Promise<void> {
  const verdict = await pass
    .hop("The reviewer", (signal) => reviewer(proposal, { signal }), { timeout: loop.timeout })
    .then((answer) => orThrow(validate(verdictSchema, answer, "bad-review", "The review")))
    .catch((thrown) => ({ passed: false, note: noted(pass, `${name} on ${proposal.id}`, thrown).value }));
  // Its owner may have declined it meanwhile.
  await loop.document.edit((stored) => ({
    ...stored,
    proposals: stored.proposals.map((one) =>
      one.id === proposal.id ? review(one, { reviewer: name, ...verdict }).unwrapOr(one) : one,
    ),
  }));
}

async function handOver(loop: Loop, { id, agent, text }: Proposal, pass: LoopPass): Promise<void> {
  const key = `not-applied:${id}`;
  const again: ProposalState["handovers"] = [];
  try {
    await pass.hop("onPromoted", (signal) => loop.onPromoted?.({ id, agent, text }, { signal }), {
      timeout: loop.timeout,
    });
    pass.resolve(key);
  } catch (thrown) {
    const report = `${id} is promoted, but has not reached ${agent}. It is tried again each minute.`;
    pass.ping(ownPing({ key, report, evidence: [noted(pass, id, thrown)] }));
    again.push({ id, dueAt: +pass.now + MINUTE });
  }
  await loop.document.edit((stored) => ({
    ...stored,
    handovers: [...stored.handovers.filter((one) => one.id !== id), ...again],
  }));
}
