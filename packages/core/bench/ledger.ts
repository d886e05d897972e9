/** How the ledger's operations grow with its size. Run it with `npx jiti packages/core/bench/ledger.ts`. */
import { createLedger, linesOf, parseLedger, record, renderLedger } from "../src/index.ts";
import { applyEdits, orThrow } from "../src/internal.ts";

const NOW = Date.parse("2026-03-04T10:00:00Z");

function medianMs(work: () => unknown): number {
  const times = Array.from({ length: 5 }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[2] ?? Number.NaN;
}

function measure(size: number) {
  const rows = Array.from(
    { length: size },
    (_, n) =>
      `- \`job-${n}\` Job ${n} is running.\n  - evidence: 2026-03-04T09:00:00Z\n  - re-derive: \`jobs show ${n}\`\n`,
  );
  const text = renderLedger(createLedger("bench")).replace("### Board\n", `$&${rows.join("")}`);
  const ledger = orThrow(parseLedger(text));
  const edits = linesOf(ledger)
    .filter((_, n) => n % 10 === 0)
    .map((line) => ({ key: line.key, line: { ...line, text: "It is done." } }));
  const steps = {
    parse: medianMs(() => orThrow(parseLedger(text))),
    record: medianMs(() =>
      orThrow(record(ledger, { class: "trap", key: "new", text: "A restart does not help." }, NOW)),
    ),
    "edit a tenth": medianMs(() => applyEdits(ledger, edits, NOW)),
    render: medianMs(() => renderLedger(ledger)),
  };
  return Object.entries({ ...steps, total: Object.values(steps).reduce((a, b) => a + b) });
}

// The first run only warms the compiler.
measure(5_000);
const small = new Map(measure(5_000));
const round = (value: number) => Number(value.toFixed(1));
console.table(
  measure(50_000).map(([step, large]) => {
    const base = small.get(step) ?? Number.NaN;
    return {
      step,
      "5,000 lines (ms)": round(base),
      "50,000 lines (ms)": round(large),
      ratio: round(large / base),
    };
  }),
);
