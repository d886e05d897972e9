import type { Instant } from "@watch/core";
import { count, DAY } from "@watch/core/internal";
import Big from "big.js";
import type { Evidence } from "./evidence.ts";
import { within } from "./five.ts";
import { sumUsd, type Usd } from "./usd.ts";

/** What a watch has spent since midnight in UTC. While `unpriced` is over 0, each amount is only a lower bound. */
export interface Spending {
  /** `null` if no call had a known price. */
  usd: Usd | null;
  /** The runbook's `maxSpend`. */
  limit: Usd | null;
  /** The calls whose price is unknown. */
  unpriced: number;
  /** The wakes that spent anything. */
  wakes: number;
  /** Their mean cost, to four significant digits, or `null` if none of it is known. */
  perWake: Usd | null;
  words: string;
}

/** It is `null` if nothing was spent today. */
export function spendingToday(evidence: Evidence, now: Instant, limit: Usd | null = null): Spending | null {
  const today = (at: string) => within(at, +now - (+now % DAY) - 1, +now);
  const priced = evidence.spends.filter(({ at }) => today(at));
  const unpriced = evidence.unpricedCalls().filter(({ at }) => today(at));
  if (priced.length + unpriced.length === 0) return null;

  // A wake has no ask row until its first attempt ends.
  const onWake = ({ ask }: { ask?: string | undefined }) =>
    ask !== undefined && (evidence.asks.get(ask)?.edge ?? "event") === "event";
  const total = (spends: typeof priced) => (spends.length > 0 ? sumUsd(spends.map(({ usd }) => usd)) : null);
  const wakes = new Set([...priced, ...unpriced].filter(onWake).map(({ ask }) => ask)).size;
  const onWakes = total(priced.filter(onWake));
  const figures = {
    usd: total(priced),
    limit,
    unpriced: unpriced.length,
    wakes,
    perWake: onWakes && new Big(onWakes).div(wakes).prec(4).toFixed(),
  };
  return { ...figures, words: inWords(figures) };
}

function inWords({ usd, limit, unpriced, wakes, perWake }: Omit<Spending, "words">): string {
  const amount = (known: Usd | null) =>
    known === null ? "an unknown amount" : `${unpriced > 0 ? "at least " : ""}${dollars(known)}`;
  return [
    `${amount(usd)}${limit === null ? "" : ` of ${dollars(limit)}`} today`,
    wakes > 0 && `${amount(perWake)} a wake over ${count(wakes, "wake")}`,
    unpriced > 0 && `${count(unpriced, "call")} of unknown price`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** To the cent from a dollar up, and to four significant digits below it, so that a small amount never reads as zero. */
function dollars(usd: Usd): string {
  const amount = new Big(usd).gte(1) ? new Big(usd).round(2, Big.roundDown) : new Big(usd).prec(4);
  return `$${amount.eq(amount.round(2)) ? amount.toFixed(2) : amount.toFixed()}`;
}
