import { count, oneLine } from "@watch/core/internal";
import {
  type Five,
  type Gauge,
  type Item,
  measurementGauges,
  renderCard,
  renderPrometheus,
} from "@watch/measure";
import type { Scorecard } from "../operations/measure.ts";
import { section, table } from "./output.ts";

function fiveOf({ trust, recall, efficiency, experience, cost }: Five): Five {
  return { trust, recall, efficiency, experience, cost };
}

export function scorecardInWords(card: Scorecard): string {
  const { worlds, watches = {}, thresholds, spend, spendToday } = card;
  const whole = renderCard(fiveOf(card), Object.values(watches));
  const under = (title: string, text: string) => section(title, text.split("\n")).join("\n");
  return [
    ...Object.entries(worlds ?? {}).map(([name, five]) =>
      under(`world ${oneLine(name, 200)}:`, renderCard(five)),
    ),
    worlds ? under("all worlds:", whole) : whole,
    spendToday && `spend: ${spendToday.words}`,
    spend && spendTable(spend),
    thresholds
      .map(({ when, value, state }) =>
        value === null ? `unknown: ${when}` : `${state === "red" ? "RED" : state}: ${when} (it is ${value})`,
      )
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function amountInWords({ usd, spends, unpriced }: Pick<Item, "usd" | "spends" | "unpriced">): string {
  return unpriced ? `${spends > 0 ? `${usd} + ` : ""}unknown (${count(unpriced, "call")})` : usd;
}

function spendTable({ by, total, items }: NonNullable<Scorecard["spend"]>): string {
  const spends = items.reduce((sum, item) => sum + item.spends, 0);
  const unpriced = items.reduce((sum, item) => sum + (item.unpriced ?? 0), 0);
  return table([
    [by.toUpperCase(), "USD", "SPENDS", ...(by === "hop" ? ["RUNS", "MS", "FAILED"] : [])],
    ...items.map(({ name, hops, ...item }) => [
      name === null ? `(no ${by})` : oneLine(name, 200),
      amountInWords(item),
      ...[item.spends, ...(hops ? [hops.runs, hops.ms, hops.failed] : [])].map(String),
    ]),
    ["(total)", amountInWords({ usd: total, spends, unpriced }), String(spends)],
  ]);
}

/** `labels` go on every sample. The roll-up across worlds is the samples that have no `world`. */
export function scorecardForPrometheus(card: Scorecard, labels: Record<string, string>): string {
  const { worlds = {}, metrics, watches = {}, thresholds, spend } = card;
  const metric = (name: string, key: string, help: string): Gauge => ({
    name,
    help,
    samples: [{ labels, value: metrics[key] ?? 0 }],
  });
  const states = new Map([
    ...Object.entries(watches),
    ...thresholds.map(({ when, state }) => [when, state] as const),
  ]);
  const gauges: Gauge[] = [
    ...measurementGauges([
      { labels, measurements: fiveOf(card) },
      ...Object.entries(worlds).map(([world, measurements]) => ({
        labels: { ...labels, world },
        measurements,
      })),
    ]),
    { ...metric("watch_spend_usd_total", "usd_total", "All spend, in dollars."), type: "counter" },
    metric("watch_spend_today_usd", "usd_today", "The spend since midnight in UTC, in dollars."),
    metric("watch_asks_waiting", "asks_waiting", "The asks that have no reply."),
    {
      name: "watch_threshold_red",
      help: "Whether a threshold is red.",
      samples: [...states].map(([threshold, state]) => ({
        labels: { ...labels, threshold },
        value: Number(state === "red"),
      })),
    },
    {
      name: "watch_itemised_spend_usd",
      help: "The spend of one item, in dollars.",
      samples:
        spend?.items
          .filter(({ spends, unpriced }) => spends > 0 || !unpriced)
          .map(({ name, usd }) => ({
            labels: { ...labels, [spend.by]: name ?? "" },
            value: usd,
          })) ?? [],
    },
  ];
  return renderPrometheus(gauges.filter(({ samples }) => samples.length > 0)).trimEnd();
}
