import type { Measurement } from "./measurement.ts";

export interface Gauge {
  name: string;
  help: string;
  type?: "gauge" | "counter";
  samples: readonly { labels?: Readonly<Record<string, string>>; value: number | string }[];
}

/** Metrics in Prometheus's text format. */
export function renderPrometheus(gauges: readonly Gauge[]): string {
  const escaped = (text: string) => text.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
  const lines = gauges.flatMap(({ name, help, type = "gauge", samples }) => [
    `# HELP ${name} ${help.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}`,
    `# TYPE ${name} ${type}`,
    ...samples.map(({ labels = {}, value }) => {
      const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
      return `${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}`;
    }),
  ]);
  return lines.map((line) => `${line}\n`).join("");
}

/** An unknown measurement has no sample, so that no rule takes it for a number. */
export function measurementGauges(
  cards: readonly { labels?: Record<string, string>; measurements: Readonly<Record<string, Measurement>> }[],
): Gauge[] {
  const all = cards.flatMap(({ labels, measurements }) =>
    Object.entries(measurements).map(([name, { value }]) => ({
      labels: { ...labels, measurement: name },
      value,
    })),
  );
  return [
    {
      name: "watch_measurement_ratio",
      help: "A measurement, which is 1 at the ideal.",
      samples: all.flatMap(({ labels, value }) => (value === null ? [] : [{ labels, value }])),
    },
    {
      name: "watch_measurement_known",
      help: "Whether there is anything to measure.",
      samples: all.map(({ labels, value }) => ({ labels, value: Number(value !== null) })),
    },
  ];
}
