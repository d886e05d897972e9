import { orThrow } from "@watch/core";
import type { Proposal } from "@watch/measure";
import { declineProposal, listProposals, promoteProposal, reviewProposal } from "@watch/runtime/measuring";
import { type Project, requireWatch } from "./project.ts";

interface Word {
  name: string;
  id: string;
  by: string;
}

export async function proposals(project: Project, name: string): Promise<{ proposals: Proposal[] }> {
  await requireWatch(project, name);
  return { proposals: orThrow(await listProposals(name, project)) };
}

export async function promote(project: Project, { name, id, by }: Word): Promise<Proposal> {
  await requireWatch(project, name);
  return orThrow(await promoteProposal(name, id, { by }, project));
}

export async function decline(
  project: Project,
  { name, id, by, reason }: Word & { reason?: string | undefined },
): Promise<Proposal> {
  await requireWatch(project, name);
  return orThrow(await declineProposal(name, id, { by, reason }, project));
}

export async function review(
  project: Project,
  { name, id, by, passed, note }: Word & { passed: boolean; note?: string | undefined },
): Promise<Proposal> {
  await requireWatch(project, name);
  return orThrow(await reviewProposal(name, id, { by, passed, note }, project));
}
