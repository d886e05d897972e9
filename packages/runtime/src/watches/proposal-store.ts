import { proposalSchema, restSchema } from "@watch/measure";
import * as z from "zod/mini";
import { JsonDocument } from "../engine/documents.ts";
import { PROPOSALS } from "../model/names.ts";
import type { Store } from "../ports/store.ts";

export const OPERATING_STATE = "operating-state";

const redSchema = z.object({
  name: z.string(),
  when: z.string(),
  metric: z.string(),
  value: z.nullable(z.number()),
});
/** A threshold, as it stood when it turned red. */
export type Red = z.infer<typeof redSchema>;

const improvementSchema = z.object({ ask: z.string(), agent: z.string(), note: z.string(), by: z.string() });
/** A reply that a person has marked, with their note. */
export type Improvement = z.infer<typeof improvementSchema>;

/** Something that is to become a proposal. */
const requestSchema = z.object({
  marker: z.string(),
  intention: z.string(),
  red: z.optional(redSchema),
  improvement: z.optional(improvementSchema),
  /** A threshold that an agent wants. It needs no runner. */
  watch: z.optional(z.object({ agent: z.string(), text: z.string() })),
  settled: z.boolean(),
});
export type Request = z.infer<typeof requestSchema>;

/** What an editor needs to know of the runbook, so that it never loads its code. */
const declaredSchema = z.object({
  evidenceOf: z.string(),
  metrics: z.array(z.string()),
  thresholds: z.array(z.string()),
  intentions: z.array(z.object({ name: z.string(), builtIn: z.boolean() })),
});
export type Declared = z.infer<typeof declaredSchema>;

const stateSchema = z.object({
  format: z.literal(1),
  /** Counts the edits made from outside. The watch wakes when it moves. */
  edits: z.int(),
  declared: z.nullable(declaredSchema),
  /** The thresholds whose present red has been put to its runners. */
  reds: z.array(z.string()),
  requests: z.array(requestSchema),
  proposals: z.array(proposalSchema),
  /** Promoted changes that `onPromoted` has not taken yet. */
  handovers: z.array(z.object({ id: z.string(), dueAt: z.number() })),
  rests: z.array(z.object({ name: z.string(), rest: restSchema })),
});

/** All that an operating state keeps of its loop. No proposal, improvement or rest is ever deleted. */
export type ProposalState = z.infer<typeof stateSchema>;

export function proposalStore(store: Store, watch: string): JsonDocument<ProposalState> {
  const lists = { reds: [], requests: [], proposals: [], handovers: [], rests: [] };
  return new JsonDocument<ProposalState>({ store, watch }, PROPOSALS, stateSchema, {
    format: 1,
    edits: 0,
    declared: null,
    ...lists,
  });
}

export const restOf = ({ rests }: ProposalState, name: string) =>
  rests.find((one) => one.name === name)?.rest;
export const rests = (stored: ProposalState, name: string) => Boolean(restOf(stored, name)?.at);

/** Each is a threshold, named by its id. */
export const promotedWatches = ({ proposals }: ProposalState) =>
  proposals.filter(({ kind, state }) => kind === "watch" && state === "promoted");

export function withRequest(
  stored: ProposalState,
  kind: string,
  request: Omit<Request, "marker" | "settled">,
): ProposalState {
  const marker = `${kind}-${stored.requests.length + 1}`;
  return { ...stored, requests: [...stored.requests, { marker, ...request, settled: false }] };
}

export function withProposal(
  stored: ProposalState,
  proposal: ProposalState["proposals"][number],
): ProposalState {
  const at = stored.proposals.findIndex(({ id }) => id === proposal.id);
  return {
    ...stored,
    proposals: at < 0 ? [...stored.proposals, proposal] : stored.proposals.with(at, proposal),
  };
}
