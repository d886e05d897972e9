import { splitRows } from "../markdown/scan.ts";
import { byteLength } from "../text.ts";
import type { Block, Ledger } from "./ledger.ts";

/** Where a block starts in the rendered ledger. */
export interface Position {
  /** From 1. */
  lineNumber: number;
  /** In bytes of UTF-8. */
  offset: number;
}

/** Worked out from the ledger as it is now. Positions are never stored, so no edit can outdate one. */
export function* positioned(ledger: Ledger): Generator<Block & Position> {
  const at = { lineNumber: 1, offset: 0 };
  const pass = (raw: string) => {
    at.lineNumber += splitRows(raw).length;
    at.offset += byteLength(raw);
  };
  for (const { heading, blocks } of ledger.sections) {
    pass(heading);
    for (const block of blocks) {
      yield { ...block, ...at };
      pass(block.raw);
    }
  }
}
