import { WatchError } from "@watch/core";
import { DAY, formatTime } from "@watch/core/internal";
import type { Row, Usd } from "@watch/measure";
import { compareUsd } from "@watch/measure/internal";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import { applyPings, type PingRequest } from "./pings.ts";

export const OVER_BUDGET = "watch:max-spend";

/** Once the day's spend has reached its limit, holds every pass until midnight in UTC, and pings once. */
export function limitSpend(
  book: Bookkeeping,
  spent: Usd,
  limit: Usd,
  now: number,
): Decision & { refusal?: WatchError } {
  if (book.end || compareUsd(spent, limit) < 0) {
    const lifted = book.brakedUntil !== null && book.brakedUntil > now;
    return { book: lifted ? { ...book, brakedUntil: now } : book, lazy: !lifted };
  }
  const brakedUntil = now - (now % DAY) + DAY;
  const report = `The day's spend has reached its limit, so wakes are held until ${formatTime(brakedUntil)}. Polling goes on.`;
  const evidence = [
    { subject: "usd_today", value: `${spent} of ${limit}`, source: "the watch's own evidence" },
  ];
  // No agent may begin the wake that was handed over, so its lease must not run out as a failure.
  const lease = book.lease?.holder === "awaiting" ? null : book.lease;
  return {
    ...applyPings(
      { ...book, brakedUntil, lease },
      [{ type: "raise", draft: { key: OVER_BUDGET, report, evidence } }],
      now,
    ),
    refusal: new WatchError("max-spend", `${report} To go on sooner, raise maxSpend.`),
  };
}

/** A limit cannot hold for a model whose price is unknown, so the operator is told once, until it has one. */
export function warnOfUnpriced(before: Bookkeeping, rows: readonly Row[], now: number): Decision {
  const requests = rows.flatMap((row): PingRequest[] => {
    if (row.type === "spend")
      return [{ type: "resolve", key: `watch:unpriced:${row.model}`, options: { silent: true } }];
    if (row.type !== "hop" || !row.unpriced) return [];
    const report =
      "This model has no known price, so what it costs does not count toward maxSpend. Give its price.";
    const evidence = [{ subject: "the model", value: row.model ?? "", source: "the watch's own evidence" }];
    return [{ type: "raise", draft: { key: `watch:unpriced:${row.model}`, report, evidence } }];
  });
  const { book, journal } = applyPings(before, requests, now);
  return { book, journal, lazy: book === before };
}
