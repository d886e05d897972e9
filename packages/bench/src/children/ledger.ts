import { linesOf, orThrow, parseLedger, record, renderLedger } from "@watch/core";
import * as z from "zod/mini";
import { boardLedger } from "../board-ledger.ts";
import { figure, ratio } from "../figure.ts";
import { race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { lines, rounds } = settings({ lines: z.int(), rounds: z.int() });
const TRAP = { class: "trap", key: "new", text: "A restart does not help." } as const;

async function main(): Promise<void> {
  let seen = 0;
  const edit = (size: number) => {
    const text = boardLedger("bench", size);
    return () => {
      const { ledger } = orThrow(record(orThrow(parseLedger(text)), TRAP, Date.now()));
      const added = renderLedger(ledger).includes(TRAP.text) ? linesOf(ledger).length - size : 0;
      seen += noticed("The ledger", added, 1);
    };
  };
  const ms = await race(rounds, { small: edit(lines), large: edit(10 * lines) });
  const figures = [
    figure(`Parse, record and render ${lines.toLocaleString("en-US")} lines`, "ms", ms("small")),
    ratio("Time for ten times the lines", ms("large"), ms("small")),
  ];
  report({ figures, noticed: seen });
}

void main();
