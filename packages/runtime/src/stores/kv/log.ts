import * as z from "zod/mini";
import type { Cells } from "./values.ts";

/**
 * A log is an open page under its own key, and full pages under `KEY/0`, `KEY/1` and so on, of which
 * the newest overwrites the oldest. So an append rewrites one small value, and the number of keys is fixed.
 */

const PAGE_CHARACTERS = 32 * 1024;
const FULL_PAGES = 32;

const pageSchema = z.object({ number: z.int(), lines: z.array(z.string()) });

const fullPage = (cells: Cells, key: string, number: number) =>
  cells(`${key}/${number % FULL_PAGES}`, pageSchema);

export function appendToLog(cells: Cells, key: string, lines: readonly string[]): Promise<void> {
  return cells(key, pageSchema).change(async (page = { number: 0, lines: [] }) => {
    if (page.lines.reduce((size, line) => size + line.length + 1, 0) < PAGE_CHARACTERS)
      return { next: { ...page, lines: [...page.lines, ...lines] }, result: undefined };
    // A full page never changes, so writers that race here all copy the same thing.
    await fullPage(cells, key, page.number).change((old) => ({
      next: old && old.number >= page.number ? undefined : page,
      result: undefined,
    }));
    return { next: { number: page.number + 1, lines: [...lines] }, result: undefined };
  });
}

export async function* readLog(cells: Cells, key: string): AsyncGenerator<string> {
  const open = await cells(key, pageSchema).read();
  if (!open) return;
  for (let number = Math.max(0, open.number - FULL_PAGES); number < open.number; number++) {
    const page = await fullPage(cells, key, number).read();
    if (page?.number === number) yield* page.lines;
  }
  yield* open.lines;
}
