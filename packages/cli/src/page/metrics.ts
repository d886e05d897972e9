import { type Gauge, measurementGauges, renderPrometheus } from "@watch/measure";
import { needsAttention, type Status } from "@watch/runtime";
import { readMeasurements } from "@watch/runtime/measuring";
import type { Project } from "../operations/project.ts";
import type { Unreadable } from "../operations/status.ts";
import { openAsks } from "./snapshot.ts";

/** Prometheus text. What is not known has no sample. */
export async function metrics(project: Project, watches: readonly (Status | Unreadable)[]): Promise<string> {
  const readable = watches.flatMap((watch) => ("error" in watch ? [] : [watch]));
  const each = (name: string, help: string, read: (watch: Status) => number | null): Gauge => ({
    name,
    help,
    type: name.endsWith("_total") ? "counter" : "gauge",
    samples: readable.flatMap((watch) => {
      const value = read(watch);
      return value === null ? [] : [{ labels: { watch: watch.name }, value }];
    }),
  });
  const cards = [];
  for (const { name } of readable) {
    const found = await readMeasurements(name, project);
    if (found.isOk()) cards.push({ labels: { watch: name }, measurements: found.value });
  }
  return renderPrometheus([
    {
      name: "watch_health",
      help: "1, labelled with the watch's health.",
      samples: watches.map(({ name, health }) => ({ labels: { watch: name, health }, value: 1 })),
    },
    {
      name: "watch_needs_attention",
      help: "Whether the watch is dead, overdue or damaged.",
      samples: watches.map((watch) => ({
        labels: { watch: watch.name },
        value: Number(needsAttention(watch)),
      })),
    },
    each("watch_polls_total", "Polls finished.", ({ polls }) => polls),
    each("watch_wakes_total", "Wakes.", ({ wakes }) => wakes),
    each("watch_last_poll_timestamp_seconds", "When the last poll finished.", ({ lastPoll }) =>
      lastPoll === null ? null : Date.parse(lastPoll) / 1000,
    ),
    each("watch_budget_left", "Change wakes left in the rolling hour.", ({ budget }) => budget.left),
    each("watch_open_asks", "Asks with no answer.", (watch) => openAsks(watch).length),
    each(
      "watch_undelivered_pings",
      "Deliveries that no sink has taken.",
      ({ undelivered }) => undelivered.length,
    ),
    ...measurementGauges(cards),
  ]);
}
