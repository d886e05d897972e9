import type { Duration } from "@watch/core";
import { orThrow } from "@watch/core";
import type { AnswerDraft } from "@watch/ping";
import { acknowledgePing, answerPing, mutePings, type Status } from "@watch/runtime";
import { retryPings, statusOrArmed } from "@watch/runtime/internal";
import type { Listen } from "./pass.ts";
import { type Project, requireRunbook, requireWatch } from "./project.ts";

export type PingList = Pick<Status, "openPings" | "mutes" | "undelivered">;

/** Reads only. No runbook is loaded. */
export async function list(project: Project, name: string): Promise<PingList> {
  await requireWatch(project, name);
  const { openPings, mutes, undelivered } = orThrow(await statusOrArmed(name, project));
  return { openPings, mutes, undelivered };
}

/** Answers an ask, and the watch wakes for it once. A refused answer throws. */
export async function answer(
  project: Project,
  name: string,
  { id, option, text, by }: { id: string } & AnswerDraft,
): Promise<{ answered: true; id: string; by: string }> {
  orThrow(await answerPing(await requireRunbook(project, name), id, { option, text, by }, project));
  return { answered: true, id, by };
}

/** Stops the reminders of a ping, named by its id or its key. */
export async function acknowledge(
  project: Project,
  name: string,
  { ping, by }: { ping: string; by: string },
): Promise<{ acknowledged: true; ping: string; by: string }> {
  orThrow(await acknowledgePing(await requireRunbook(project, name), ping, by, project));
  return { acknowledged: true, ping, by };
}

/** Holds new pings, and gives the mutes that now stand. */
export async function mute(
  project: Project,
  name: string,
  { key, for: length }: { key?: string | undefined; for: Duration },
  { listen }: { listen?: Listen } = {},
): Promise<Pick<PingList, "mutes">> {
  const runbook = await requireRunbook(project, name);
  orThrow(await mutePings(runbook, { key, for: length }, { ...project, onEvent: listen?.(runbook) }));
  return { mutes: (await list(project, name)).mutes };
}

/** Queues again what sinks refused, and gives what is still undelivered. */
export async function retry(project: Project, name: string): Promise<Pick<PingList, "undelivered">> {
  const runbook = await requireRunbook(project, name);
  for (const sink of runbook.sinks) sink.check?.(process.env);
  orThrow(await retryPings(runbook, project));
  return { undelivered: (await list(project, name)).undelivered };
}
