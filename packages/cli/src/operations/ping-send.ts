import { setTimeout as sleep } from "node:timers/promises";
import { type Duration, orThrow, WatchError } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import type { AskDraft, PingReason, ResolveOptions, Severity } from "@watch/ping";
import type { JournalLine } from "@watch/runtime";
import type { PingRequest } from "@watch/runtime/internal";
import { type Requested, requestPing, statusOrArmed } from "@watch/runtime/internal";
import type { Listen } from "./pass.ts";
import { type Project, requireRunbook } from "./project.ts";

/** How long to wait for the result of an attempt that another process makes. */
const PATIENCE = 2 * SECOND;
const LOOK_EVERY = 50;

export interface SendInput
  extends Pick<AskDraft, "title" | "stakes" | "options" | "recommendation" | "otherwise" | "strict"> {
  key: string;
  report?: string;
  ask?: string;
  evidence: readonly { subject: string; value: string; source: string }[];
  corrections?: readonly string[];
  severity?: Severity;
  expiresIn?: Duration;
  parent?: string;
  /** A report that opens no condition. */
  notice?: boolean;
}

export interface Sent extends Pick<Requested, "undelivered"> {
  /** A message was queued, and no attempt at it has failed. */
  sent: boolean;
  id: string | null;
  reason: PingReason | "undelivered" | "no-evidence" | "unsourced-figure";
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
  return submit(project, name, requestFrom(input), listen);
}

/** Closes a condition, with a recovery notice if it was announced. */
export function resolve(
  project: Project,
  name: string,
  { key, silent, note }: { key: string } & Pick<ResolveOptions, "silent" | "note">,
  { listen }: { listen?: Listen } = {},
): Promise<Sent> {
  return submit(project, name, { type: "resolve", key, options: { silent, note } }, listen);
}

function requestFrom({ notice, ask, report, corrections = [], ...rest }: SendInput): PingRequest {
  const common = { ...rest, corrections: corrections.map((text) => ({ text, changesDecision: true })) };
  if (report !== undefined && ask === undefined)
    return { type: notice ? "notify" : "raise", draft: { ...common, report } };
  if (ask === undefined || report !== undefined)
    throw new WatchError("usage", "A ping either reports or asks. Give one of --report TEXT and --ask TEXT.");
  if (notice) throw new WatchError("usage", "A notice takes no answer. Give --report, not --ask.");
  return { type: "raise", draft: { ...common, ask } };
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
  const requested = await requestPing(runbook, request, { ...project, onEvent });
  if (requested.isErr()) {
    const { code, message } = requested.error;
    if (code === "no-evidence" || code === "unsourced-figure") return refusedPing(code, message);
  }
  const { queued, id = null, reason, warnings = [], undelivered: waiting } = orThrow(requested);
  const undelivered =
    queued && waiting.length > 0 ? await awaitAttempts(project, name, messageId ?? id) : waiting;
  const failed = queued && undelivered.some(({ error }) => error !== null);
  return { sent: queued && !failed, id, reason: failed ? "undelivered" : reason, undelivered, warnings };
}

/** The sinks that lack a message, once each has been tried or patience has run out. */
async function awaitAttempts(
  project: Project,
  name: string,
  id: string | null,
): Promise<Sent["undelivered"]> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    const waiting = orThrow(await statusOrArmed(name, project)).undelivered.filter((one) => one.id === id);
    const imminent = waiting.some(
      ({ error, retryAt }) => error === null && retryAt !== null && Date.parse(retryAt) < deadline,
    );
    if (!imminent || Date.now() >= deadline) return waiting.map(({ sink, error }) => ({ sink, error }));
    await sleep(LOOK_EVERY);
  }
}
