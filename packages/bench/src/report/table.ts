import { type Figure, inWords } from "../figure.ts";
import type { Result } from "../outcome.ts";

/** The figures that a user chooses by, each with the question that it answers. They are left out of the long table. */
const HEADLINES = new Map([
  ["CPU a poll: 1,000 watches", "CPU for an HTTP poll that finds no change"],
  ["CPU a poll: watch", "CPU for a shell command's poll, the command included"],
  ["Resident: 1,000 watches", "Memory for 1,000 HTTP watches in one process"],
  ["Resident: 10,000 watches", "Memory for 10,000"],
  ["CPU for 3,000 pings", "CPU to raise, store and deliver 3,000 pings at once"],
  ["One poll for --match FATAL", "Time to find one line behind 100 MB of a log"],
]);

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function between(page: string, marker: string, parts: readonly string[]): string {
  const [start, end] = [`<!-- ${marker}:start -->`, `<!-- ${marker}:end -->`];
  const place = new RegExp(`${start}.*${end}`, "s");
  if (!place.test(page)) throw new Error(`The page needs ${start} and ${end} around its table.`);
  return page.replace(place, () => [start, ...parts, end].join("\n\n"));
}

/** The page with its two tables written afresh. */
export function withTables(page: string, results: readonly Result[]): string {
  const settings = [...new Set(results.map(({ setting }) => setting))];
  const notes = settings.map((setting) => {
    const names = results.filter((row) => row.setting === setting).map(({ name }) => `\`${name}\``);
    return `Measured at ${setting}${settings.length > 1 ? `: ${names.join(", ")}` : ""}.`;
  });
  const skips = [...new Set(results.flatMap(({ skipped = [] }) => skipped))].map((why) => `Skipped: ${why}.`);
  const figures = results.flatMap(({ name, figures }) => figures.map((shown) => ({ name, shown })));
  const headlines = [...HEADLINES].flatMap(([label, question]) =>
    figures
      .filter(({ shown }) => shown.label === label)
      .map(({ name, shown }) => [question, ...cells(shown).slice(1), `\`${name}\``]),
  );
  const rest = results.flatMap(({ name, figures }) =>
    figures
      .filter(({ label }) => !HEADLINES.has(label))
      .map((shown, index) => [index === 0 ? `\`${name}\`` : "", ...cells(shown)]),
  );
  const columns = ["Median", "Range", "Target", "Result"];
  const opened = between(page, "headlines", [
    table(["What it costs", ...columns, "Row"], headlines),
    ...notes,
  ]);
  return between(opened, "results", [...skips, table(["Row", "Figure", ...columns], rest)]);
}

function cells(shown: Figure): string[] {
  const { label, value, spread, target, verdict } = inWords(shown);
  return [label, value, spread, target, verdict === "misses" ? "**misses**" : verdict];
}
