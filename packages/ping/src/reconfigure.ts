import { pingsIn, stillNews } from "./outbox.ts";
import { type Delivery, type Incident, type Pings, sinksFor } from "./state.ts";

/**
 * Gives stored state the sinks and the policy of a new one. What waited for a sink that is gone goes to the sinks
 * that are new, or else to those that never had it. With none of either, it shows as refused until one comes.
 */
export function reconfigure(before: Pings, { sinks, policy }: Pick<Pings, "sinks" | "policy">): Pings {
  const pings = { ...before, sinks, policy };
  const isGone = (sink: string) => !sinks.some(({ name }) => name === sink);
  const isNew = (sink: string) => !before.sinks.some(({ name }) => name === sink);
  const outbox = before.outbox.filter(({ sink }) => !isGone(sink));
  const queued = new Set(
    outbox.flatMap(({ message, sink }) => pingsIn(message).map(({ id }) => `${id} ${sink}`)),
  );
  const queue = (message: Delivery["message"], sink: string) => {
    if (queued.size < queued.add(`${message.id} ${sink}`).size)
      outbox.push({ message, sink, attempts: 0, nextAt: Date.parse(message.at) });
  };

  const heirs = new Map<string, string[]>();
  for (const incident of before.incidents) heirs.set(incident.message.id, heirsOf(incident));
  function heirsOf({ message, sinks: told, delivered }: Incident): string[] {
    if (told === null || (told.length > 0 && !told.some(isGone))) return [];
    const fitting = sinksFor(pings, message.severity).filter((sink) => !told.includes(sink));
    const reachesNobody = Object.keys(delivered).length === 0 && told.every(isGone);
    return reachesNobody ? fitting : fitting.filter(isNew);
  }

  // A ping that no sink was there to take is as stranded as one whose sink has gone.
  for (const { message, sinks: told, answer } of before.incidents)
    if (told?.length === 0 && !answer) for (const sink of heirs.get(message.id) ?? []) queue(message, sink);
  for (const delivery of before.outbox) {
    if (!isGone(delivery.sink) || delivery.rewrites) continue;
    const news = pingsIn(delivery.message).filter((message) => stillNews(before, message, delivery.sink));
    const moves = news.flatMap((message) =>
      (heirs.get(message.about ?? message.id) ?? sinksFor(pings, message.severity).filter(isNew)).map(
        (sink) => [message, sink] as const,
      ),
    );
    for (const [message, sink] of moves) queue(message, sink);
    if (moves.length === 0 && !(news.length === 0 && sinks.some(({ name }) => isNew(name))))
      outbox.push({ ...delivery, refused: true, error: "The sink is no longer configured." });
  }

  const incidents = before.incidents.map((incident) => {
    const added = heirs.get(incident.message.id) ?? [];
    if (added.length === 0) return incident;
    return { ...incident, sinks: [...(incident.sinks ?? []).filter((sink) => !isGone(sink)), ...added] };
  });
  return { ...pings, incidents, outbox };
}
