import type { Instant, WatchError } from "@watch/core";
import { fail, formatTime, validate } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { parseThreshold } from "./threshold.ts";

const words = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(100_000));

const draftSchema = z.strictObject({
  id: words,
  /** `change` is to an agent. `watch` is a new threshold, and its `text` is one, such as `usd_today > 5`. */
  kind: z._default(z.enum(["change", "watch"]), "change"),
  /** The agent that it would change, or that wants the watch. */
  agent: words,
  /** The person who alone can promote or decline it. */
  owner: words,
  proposedBy: words,
  /** The red, or the marked improvement, that it answers. */
  marker: words,
  text: words,
  /** Each must pass it before it can be promoted. */
  reviewers: z._default(z.array(words), []),
});
export type ProposalDraft = z.input<typeof draftSchema>;

const proposalShape = z.object({
  ...draftSchema.shape,
  at: z.string(),
  state: z.enum(["draft", "promoted", "declined"]),
  reviews: z.array(z.object({ reviewer: z.string(), passed: z.boolean(), note: z.optional(z.string()) })),
  decidedAt: z.optional(z.string()),
  reason: z.optional(z.string()),
});
/** A suggested change, which does nothing until its owner promotes it. */
export type Proposal = z.infer<typeof proposalShape>;
export const proposalSchema: z.ZodMiniType<Proposal> = proposalShape;

export function propose(draft: ProposalDraft, now: Instant): Result<Proposal, WatchError> {
  return validate(draftSchema, draft, "bad-proposal", "The proposal").andThen((parsed) => {
    if (parsed.owner === parsed.proposedBy || parsed.owner === parsed.agent) {
      return fail(
        "bad-proposal",
        `${parsed.owner} cannot own this proposal, because an agent never promotes its own change. Name a person.`,
      );
    }
    const proposal: Proposal = { ...parsed, at: formatTime(now), state: "draft", reviews: [] };
    return parsed.kind === "watch" ? parseThreshold(parsed.text).map(() => proposal) : ok(proposal);
  });
}

/** Records a reviewer's word, in place of any earlier one of theirs. */
export function review(
  proposal: Proposal,
  verdict: Proposal["reviews"][number],
): Result<Proposal, WatchError> {
  return stillDraft(proposal).andThen(() => {
    if (!proposal.reviewers.includes(verdict.reviewer)) {
      return fail(
        "not-a-reviewer",
        `${verdict.reviewer} does not review ${proposal.id}. Its reviewers are: ${proposal.reviewers.join(", ") || "none"}.`,
      );
    }
    return ok({
      ...proposal,
      reviews: [...proposal.reviews.filter(({ reviewer }) => reviewer !== verdict.reviewer), verdict],
    });
  });
}

/** `by` is a label for the record, not authentication. */
export function promote(proposal: Proposal, by: string, now: Instant): Result<Proposal, WatchError> {
  return ownersWord(proposal, by).andThen(() => {
    const lacking = proposal.reviewers.filter(
      (name) => !proposal.reviews.some(({ reviewer, passed }) => reviewer === name && passed),
    );
    if (lacking.length > 0)
      return fail(
        "not-passed",
        `${proposal.id} has not been passed by ${lacking.join(", ")}. Wait for that, or decline it.`,
      );
    return ok<Proposal>({ ...proposal, state: "promoted", decidedAt: formatTime(now) });
  });
}

export function decline(
  proposal: Proposal,
  by: string,
  now: Instant,
  reason?: string,
): Result<Proposal, WatchError> {
  return ownersWord(proposal, by).map(() => ({
    ...proposal,
    state: "declined",
    decidedAt: formatTime(now),
    reason,
  }));
}

function stillDraft({ id, state }: Proposal): Result<void, WatchError> {
  return state === "draft" ? ok(undefined) : fail("already-decided", `${id} has been ${state} already.`);
}

function ownersWord(proposal: Proposal, by: string): Result<void, WatchError> {
  return stillDraft(proposal).andThen(() =>
    by === proposal.owner
      ? ok(undefined)
      : fail("not-the-owner", `Only ${proposal.owner}, who owns ${proposal.id}, decides on it.`),
  );
}
