import { Evidence, parseRow } from "@watch/measure";

export const NOW = Date.parse("2026-03-10T12:00:00Z");
export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** An ask that was served `ago` before now, and `took` so long. */
export const ask = (id, { ago = MINUTE, took = SECOND, ...more } = {}) => ({
  type: "ask",
  id,
  agent: "echo",
  edge: "chat",
  askedAt: NOW - ago - took,
  repliedAt: NOW - ago,
  marker: `m-${id}`,
  ...more,
});
export const verdict = (ask, grade, more = {}) => ({ type: "verdict", ask, grade, ...more });
export const thumb = (ask, up) => ({ type: "thumb", ask, up });
export const spend = (ask, usd, more = {}) => ({
  type: "spend",
  ask,
  agent: "echo",
  model: "small",
  usd,
  at: NOW,
  ...more,
});
export const hop = (ask, name, startedAt, ms, ok = true) => ({ type: "hop", ask, name, startedAt, ms, ok });

export const parsed = (drafts) => drafts.map((draft) => parseRow(draft)._unsafeUnwrap());
export const evidenceOf = (...drafts) => new Evidence(parsed(drafts));
