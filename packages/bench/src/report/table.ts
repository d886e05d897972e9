import { inWords } from "../figure.ts";
import type { Result } from "../outcome.ts";

const BETWEEN_MARKERS = /(<!-- results:start -->).*(<!-- results:end -->)/s;

export function withTable(page: string, results: readonly Result[]): string {
  if (!BETWEEN_MARKERS.test(page))
    throw new Error("The page needs <!-- results:start --> and <!-- results:end --> around its table.");
  const settings = [...new Set(results.map(({ setting }) => setting))];
  const notes = settings.map((setting) => {
    const names = results.filter((row) => row.setting === setting).map(({ name }) => `\`${name}\``);
    return `Measured at ${setting}${settings.length > 1 ? `: ${names.join(", ")}` : ""}.`;
  });
  const skips = [...new Set(results.flatMap(({ skipped = [] }) => skipped))].map((why) => `Skipped: ${why}.`);
  const rows = results.flatMap(({ name, figures }) =>
    figures.map(inWords).map(({ label, value, spread, target, verdict }, index) => {
      const row = index === 0 ? `\`${name}\`` : "";
      return [row, label, value, spread, target, verdict === "misses" ? "**misses**" : verdict];
    }),
  );
  const head = ["Row", "Figure", "Median", "Range", "Target", "Result"];
  const table = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  const body = [...notes, ...skips, table].join("\n\n");
  return page.replace(BETWEEN_MARKERS, (_, start, end) => `${start}\n\n${body}\n\n${end}`);
}
