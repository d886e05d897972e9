import { createLedger, renderLedger } from "@watch/core";

export function boardLine(n: number): string {
  return `- \`job-${n}\` Job ${n} is running.\n  - evidence: 2026-03-04T09:00:00Z\n  - re-derive: \`jobs show ${n}\`\n`;
}

/** The text of a ledger with this many lines on its board. */
export function boardLedger(name: string, lines: number): string {
  const board = Array.from({ length: lines }, (_, n) => boardLine(n)).join("");
  return renderLedger(createLedger(name)).replace("### Board\n", `$&${board}`);
}
