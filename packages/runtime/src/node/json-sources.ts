import { toResult } from "@watch/core/internal";
import * as z from "zod/mini";
import { loadBookkeeping } from "../engine/stored-bookkeeping.ts";
import type { Store } from "../ports/store.ts";
import { checkSchema, probeFromJson } from "./json-check.ts";
import { findRunbooks } from "./load-runbook.ts";

const checksShape = z.object({ checks: z.record(z.string(), checkSchema) });

/**
 * What each watch that has not ended is probing, by its name: from its JSON runbook, else from its stored
 * state. It runs nobody's code, writes nothing, and passes over what cannot be read.
 */
export async function watchedSources(dir: string, store: Store): Promise<Record<string, string[]>> {
  const runbooks = findRunbooks(dir);
  const found: [string, string[]][] = [];
  for (const name of new Set([...runbooks.keys(), ...(await store.list())])) {
    const book = (await toResult(() => loadBookkeeping(store, name))).unwrapOr(undefined)?.book;
    if (book?.end) continue;
    const path = runbooks.get(name)?.find((file) => file.endsWith(".json"));
    const stored = Object.values(book?.profile.checks ?? {});
    found.push([name, path ? (await toResult(() => sourcesIn(path))).unwrapOr(stored) : stored]);
  }
  return Object.fromEntries(found);
}

async function sourcesIn(path: string): Promise<string[]> {
  const { readJsonFile } = await import("./json-file.ts");
  const probes = Object.values(checksShape.parse(readJsonFile(path)).checks).map(
    ({ command, url, file, log, inbox, method }) => probeFromJson({ command, url, file, log, inbox, method }),
  );
  return (await Promise.all(probes)).map(({ source }) => source);
}
