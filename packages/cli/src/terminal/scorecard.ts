import { oneLine } from "@watch/core/internal";
import { type Five, type Gauge, measurementGauges, renderCard, renderPrometheus } from "@watch/measure";
import type { Scorecard } from "../operations/measure.ts";
import { section, table } from "./output.ts";

function fiveOf({ trust, recall, efficiency, experience, cost }: Five): Five {
  return { trust, recall, efficiency, experience, cost };
}

export function scorecardInWords(card: Scorecard): string {
  const { worlds, watches = {}, thresholds, spend } = card;
  const whole = renderCard(fiveOf(card), Object.values(watches));
  const under = (title: string, text: string) => section(title, text.split("\n")).join("\n");
  return [
    ...Object.entries(worlds ?? {}).map(([name, five]) =>
      under(`world ${oneLine(name, 200)}:`, renderCard(five)),
    ),
    worlds ? under("all worlds:", whole) : whole,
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

function spendTable({ by, total, items }: NonNullable<Scorecard["spend"]>): string {
  return table([
    [by.toUpperCase(), "USD", "SPENDS", ...(by === "hop" ? ["RUNS", "MS", "FAILED"] : [])],
    ...items.map(({ name, usd, spends, hops }) => [
      name === null ? `(no ${by})` : oneLine(name, 200),
      usd,
      ...[spends, ...(hops ? [hops.runs, hops.ms, hops.failed] : [])].map(String),
    ]),
    ["(total)", total, String(items.reduce((sum, { spends }) => sum + spends, 0))],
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
        spend?.items.map(({ name, usd }) => ({
          labels: { ...labels, [spend.by]: name ?? "" },
          value: usd,
        })) ?? [],
    },
  ];
  return renderPrometheus(gauges.filter(({ samples }) => samples.length > 0)).trimEnd();
}
