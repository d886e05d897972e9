import { setTimeout as sleep } from "node:timers/promises";
import { type Duration, orThrow, WatchError } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import type {
  Answer,
  AnswerDraft,
  AskDraft,
  EvidenceDraft,
  Message,
  PingReason,
  ResolveOptions,
  Severity,
} from "@watch/ping";
import { endingOf, withWayToAnswer } from "@watch/ping/internal";
import {
  acknowledgePing,
  answerPing,
  type JournalLine,
  mutePings,
  type Runbook,
  type RunOptions,
  readStatus,
  resolvePing,
  retryPings,
  type SentPing,
  type Status,
  sendNotice,
  sendPing,
} from "@watch/runtime";
import { checkName, loadBookkeeping } from "@watch/runtime/internal";
import type { Result } from "neverthrow";
import { boardEvidence } from "./board-evidence.ts";
import type { Listen } from "./pass.ts";
import { type Project, requireRunbook, requireWatch } from "./project.ts";

/** How long to wait for the result of an attempt that another process makes. */
const ATTEMPT_TIMEOUT = 2 * SECOND;
const LOOK_EVERY = 50;

export interface SendInput
  extends Pick<AskDraft, "title" | "stakes" | "options" | "recommendation" | "otherwise" | "strict"> {
  key: string;
  report?: string;
  ask?: string;
  /** Default: the board, as it was last polled. */
  evidence?: readonly EvidenceDraft[] | undefined;
  corrections?: readonly string[];
  severity?: Severity;
  expiresIn?: Duration;
  parent?: string;
  /** A report that opens no condition. */
  notice?: boolean;
}

export interface Sent extends Pick<SentPing, "undelivered"> {
  /** A message was queued, and no attempt at it has failed. */
  sent: boolean;
  id: string | null;
  reason: PingReason | "undelivered" | "no-evidence" | "unsourced-figure" | "guard";
  warnings: string[];
  /** Why the ping was refused, and what to change. */
  refusal?: string;
}

export function refusedPing(reason: Sent["reason"], refusal: string): Sent {
  return { sent: false, id: null, reason, undelivered: [], warnings: [], refusal };
}

/** Pings, unless the key is open already. What fails to arrive stays in the outbox. */
export async function send(
  project: Project,
  name: string,
  input: SendInput,
  { listen }: { listen?: Listen } = {},
): Promise<Sent> {
  const evidence = input.evidence ?? (await boardEvidence(project, orThrow(checkName(name))));
  return submit(project, name, requestFrom({ ...input, evidence }), listen);
}

/** Closes a condition, with a recovery notice if it was announced. */
export function resolve(
  project: Project,
  name: string,
  { key, silent, note }: { key: string } & Pick<ResolveOptions, "silent" | "note">,
  { listen }: { listen?: Listen } = {},
): Promise<Sent> {
  return submit(
    project,
    name,
    (runbook, options) => resolvePing(runbook, { key, silent, note }, options),
    listen,
  );
}

type PingRequest = (runbook: Runbook, options: RunOptions) => Promise<Result<SentPing, WatchError>>;

function requestFrom({
  notice,
  ask,
  report,
  corrections = [],
  ...rest
}: SendInput & { evidence: readonly EvidenceDraft[] }): PingRequest {
  const common = { ...rest, corrections: corrections.map((text) => ({ text, changesDecision: true })) };
  if (report !== undefined && ask === undefined)
    return (runbook, options) => (notice ? sendNotice : sendPing)(runbook, { ...common, report }, options);
  if (ask === undefined || report !== undefined)
    throw new WatchError("usage", "A ping either reports or asks. Give one of --report TEXT and --ask TEXT.");
  if (notice) throw new WatchError("usage", "A notice takes no answer. Give --report, not --ask.");
  return (runbook, options) => sendPing(runbook, { ...common, ask }, options);
}

async function submit(project: Project, name: string, request: PingRequest, listen?: Listen): Promise<Sent> {
  const runbook = await requireRunbook(project, name);
  const listener = listen?.(runbook);
  // A correction or a recovery has an id of its own, which only the journal gives.
  let messageId: string | undefined;
  const onEvent = (line: JournalLine) => {
    if (line.event === "ping") messageId ??= line.id;
    listener?.(line);
  };
  const requested = await request(runbook, { ...project, onEvent });
  if (requested.isErr()) {
    const { code, message } = requested.error;
    if (code === "no-evidence" || code === "unsourced-figure" || code === "guard")
      return refusedPing(code, message);
  }
  const { queued, id = null, reason, warnings = [], undelivered: waiting } = orThrow(requested);
  const undelivered =
    queued && waiting.length > 0 ? await awaitAttempts(project, name, messageId ?? id) : waiting;
  const failed = queued && undelivered.some(({ error }) => error !== null);
  return { sent: queued && !failed, id, reason: failed ? "undelivered" : reason, undelivered, warnings };
}

/** The sinks that lack a message, once each has been tried or the time is up. */
async function awaitAttempts(
  project: Project,
  name: string,
  id: string | null,
): Promise<Sent["undelivered"]> {
  const deadline = Date.now() + ATTEMPT_TIMEOUT;
  for (;;) {
    const waiting = orThrow(await readStatus({ name }, project)).undelivered.filter((one) => one.id === id);
    const imminent = waiting.some(
      ({ error, retryAt }) => error === null && retryAt !== null && Date.parse(retryAt) < deadline,
    );
    if (!imminent || Date.now() >= deadline) return waiting.map(({ sink, error }) => ({ sink, error }));
    await sleep(LOOK_EVERY);
  }
}

export type PingList = Pick<Status, "openPings" | "mutes" | "undelivered">;

/** Reads only. No runbook is loaded. */
export async function list(project: Project, name: string): Promise<PingList> {
  await requireWatch(project, name);
  const { openPings, mutes, undelivered } = orThrow(await readStatus({ name }, project));
  return { openPings, mutes, undelivered };
}

interface InFull {
  /** As it was sent, with nothing cut. */
  message: Message;
  answer: Answer | null;
  /** Who answered what, or that it expired or closed. It is `null` until then. */
  ended: string | null;
}

export interface FullPingList extends Omit<PingList, "openPings"> {
  openPings: (Omit<PingList["openPings"][number], "ended"> & Partial<InFull>)[];
  /** The last few to close, oldest first. */
  closedPings: (InFull & { closedAt: string })[];
}

/** `list`, with all that a person needs to answer an ask, and with how each has ended. */
export async function listInFull(project: Project, name: string): Promise<FullPingList> {
  const listed = await list(project, name);
  const { book } = await loadBookkeeping(project.store, name);
  const { incidents = [], closed = [] } = book?.pings ?? {};
  const now = Date.now();

  const inFull = async (
    { message, answer }: (typeof incidents)[number],
    ended: string | null,
  ): Promise<InFull> => {
    const isAsk = message.type === "ask";
    // It is given no environment, so that no signed link is printed.
    const told = isAsk && !ended ? await withWayToAnswer(message, {}, () => message) : message;
    return { message: told, answer: answer ?? null, ended };
  };
  const openPings = listed.openPings.map(async (ping) => {
    const incident = incidents.find(({ message }) => message.id === ping.id);
    return { ...ping, ...(incident && (await inFull(incident, ping.ended ?? null))) };
  });
  const closedPings = closed.map((one) => ({
    message: one.message,
    answer: one.answer ?? null,
    ended: endingOf(one, now) ?? null,
    closedAt: one.at,
  }));
  return { ...listed, openPings: await Promise.all(openPings), closedPings };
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
