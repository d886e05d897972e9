import type { PingList } from "../operations/ping.ts";

export function openPingNote(ping: Omit<PingList["openPings"][number], "ended">): string {
  const { id, key, type, at, body, options, expiresAt, held, answered, acknowledged } = ping;
  const facts = [
    id,
    `since ${at}`,
    answered ? "answered" : expiresAt && `answer by ${expiresAt}`,
    acknowledged && "acknowledged",
  ].filter(Boolean);
  const choices = options?.length && !answered ? ` [${options.join(" | ")}]` : "";
  return `${held ? "held" : "open"} ${type}: ${key} (${facts.join(", ")}): ${body}${choices}`;
}

export function muteNote({ key, from, until }: PingList["mutes"][number]): string {
  return `muted: ${key ?? "every ping"}, from ${from} until ${until}`;
}

export function undeliveredNote({ id, sink, error, retryAt }: PingList["undelivered"][number]): string {
  const next = retryAt ? `next try ${retryAt}` : "refused until `watchctl ping retry`";
  return `undelivered: ${id} to ${sink}, ${next}${error ? `: ${error}` : ""}`;
}
