import { randomUUID } from "node:crypto";
import { WatchError } from "@watch/core";
import { formatTime, messageOf } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import { attemptDelivery, sinksFor } from "@watch/ping/internal";
import type { Finding } from "@watch/probe";
import type { Runbook } from "@watch/runtime";
import { thresholdOf } from "@watch/runtime/internal";
import { type Project, requireRunbook } from "./project.ts";

export interface Tested {
  sinks: { sink: string; delivered: boolean; error: string | null }[];
}

/** Only warnings, since a watch is often armed in one environment and run in another. */
export function sinkFindings({ sinks }: Runbook): Finding[] {
  return sinks.flatMap((sink): Finding[] => {
    try {
      sink.check?.(process.env);
      return [];
    } catch (thrown) {
      const message = `${messageOf(thrown)} The watch will not start without it.`;
      return [{ level: "warn", code: "missing-secret", message }];
    }
  });
}

/** Warns of sinks that would wait for ever. A handler is taken to ping, since its code cannot be judged. */
export function idleSinkFindings(runbook: Runbook): Finding[] {
  const { sinks, act, tickCmd, notify, checks, actions, pings } = runbook;
  const isUsed =
    act !== undefined ||
    tickCmd !== undefined ||
    (notify && sinksFor(pings, "info").length > 0) ||
    Object.values(checks).some(
      (probe) => (probe.health && probe.health.ping !== false) || thresholdOf(probe)?.pings,
    ) ||
    Object.values(actions).some(({ approval }) => approval !== undefined);
  if (sinks.length === 0) return [];
  if (isUsed) return unsentFindings(runbook);
  const fix = notify
    ? '--notify sends changes as "info", so add that to a sink\'s severities, or use --healthy.'
    : "Add --healthy to be pinged when a check breaks and heals, or --notify to be sent each change.";
  const names = sinks.map(({ name }) => name).join(", ");
  const message = `Nothing would send this watch's news to ${names}, unless an agent pings. ${fix}`;
  return [{ level: "warn", code: "idle-sinks", message }];
}

/** Warns of one check whose news would not reach the sinks, in a watch that does send to them. */
function unsentFindings({ act, tickCmd, notify, checks }: Runbook): Finding[] {
  if (act || notify) return [];
  return Object.entries(checks).flatMap(([check, { kind, health }]): Finding[] => {
    const warning = (message: string): Finding[] => [{ level: "warn", code: "idle-sinks", check, message }];
    if (kind === "stream")
      return warning("Its lines reach no sink unless a handler pings. Add --notify to be sent them.");
    if (tickCmd === undefined || !health || health.ping !== undefined) return [];
    return warning(
      "With a tick command, an outage is not pinged. Add --ping to be told, or --no-ping if the command tells you.",
    );
  });
}

/** Sends one message straight to each sink, whatever its severities. It touches no state. */
export async function testSinks(project: Project, name: string): Promise<Tested> {
  const { sinks } = await requireRunbook(project, name);
  if (sinks.length === 0)
    throw new WatchError("no-sinks", `${name} has no sink. Add one to its runbook, or arm it with --sink.`);
  const now = Date.now();
  const message: Message = {
    id: `test-${randomUUID()}`,
    watch: name,
    key: "test",
    type: "notice",
    severity: "info",
    at: formatTime(now),
    corrections: [],
    body: "This is a test from watchctl. It needs no answer.",
    evidence: [],
  };
  const attempts = sinks.map(async (sink) => {
    const result = await attemptDelivery(sink, { message });
    const error = result.outcome === "accepted" ? null : result.reason;
    return { sink: sink.name, delivered: error === null, error };
  });
  return { sinks: await Promise.all(attempts) };
}
