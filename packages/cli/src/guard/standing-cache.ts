import { readFileSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { linesOf, orThrow, parseLedger, type StandingLine } from "@watch/core";
import { editSchema } from "@watch/core/internal";
import type { Store } from "@watch/runtime";
import { LEDGER } from "@watch/runtime/internal";
import { Result } from "neverthrow";
import * as z from "zod/mini";

export const STANDING_CACHE = ".standing.json";

const cacheSchema = z.object({ build: z.number(), text: z.string(), lines: z.array(editSchema.shape.line) });
const readCache = Result.fromThrowable((file: string) =>
  cacheSchema.parse(JSON.parse(readFileSync(file, "utf8"))),
);
const writeCache = Result.fromThrowable((file: string, cache: z.infer<typeof cacheSchema>) =>
  writeFileSync(file, JSON.stringify(cache), { mode: 0o600 }),
);

let build: number | undefined;

/**
 * A ledger's standing lines, or `undefined` if there is no ledger. Parsing is the guard's largest cost, so the lines
 * are kept beside the file, and are used again only for the very same text and the same build of this program.
 * A cache that is torn, or cannot be written, costs only time.
 */
export async function standingLines(store: Store, watch: string): Promise<StandingLine[] | undefined> {
  const text = (await store.load(watch, LEDGER))?.text;
  if (text === undefined) return undefined;
  build ??= statSync(fileURLToPath(import.meta.url)).ctimeMs;
  const located = store.locate?.(watch, STANDING_CACHE) ?? "";
  const file = isAbsolute(located) ? located : undefined;
  const cache = file === undefined ? undefined : readCache(file).unwrapOr(undefined);
  if (cache?.build === build && cache.text === text)
    return cache.lines.filter((line) => line?.kind === "standing");

  const lines = linesOf(orThrow(parseLedger(text))).filter((line) => line.kind === "standing");
  if (file !== undefined) writeCache(file, { build, text, lines });
  return lines;
}
