import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@watch/core/internal";
import { loadBookkeeping } from "@watch/runtime/internal";
import * as z from "zod/mini";
import type { Project } from "./project.ts";

/** What arming a watch again does to the runbook that was there, and to the process that runs it. */

const settingsSchema = z.record(z.string(), z.unknown());
const listedSchema = z.union([
  z.string().check(z.regex(/^[\w@./-]+$/)),
  z.pipe(
    z.object({ skill: z.string() }),
    z.transform(({ skill }) => skill),
  ),
  z.pipe(
    z.object({ name: z.string() }),
    z.transform(({ name }) => name),
  ),
  z.pipe(
    z.object({ key: z.string() }),
    z.transform(({ key }) => key),
  ),
  // A URL that was written in place of its variable is not to be shown.
  z.pipe(
    z.object({ kind: z.string(), env: z.string().check(z.regex(/^\w+$/)) }),
    z.transform(({ kind, env }) => `${kind}:${env}`),
  ),
  z.pipe(
    z.object({ kind: z.string() }),
    z.transform(({ kind }) => kind),
  ),
]);

/** The parts of a setting, by name. Skills, sinks and standing lines are listed, and go by their names and keys. */
function partsOf(setting: unknown): Map<string, unknown> {
  if (!Array.isArray(setting)) return new Map(Object.entries(settingsSchema.safeParse(setting).data ?? {}));
  return new Map(
    setting.flatMap((part) => {
      const name = listedSchema.safeParse(part).data;
      return name === undefined ? [] : [[name, part] as const];
    }),
  );
}

/** The path of each setting that one JSON runbook has and the next lacks, such as `sinks.slack:SLACK_URL`. It holds no value. */
export function droppedFrom(old: unknown, next: unknown, path: readonly string[] = []): string[] {
  const kept = partsOf(next);
  return [...partsOf(old)].flatMap(([name, part]) => {
    const [here, successor] = [[...path, name], kept.get(name)];
    // A section that is gone is told by what was in it.
    const isSection = path.length === 0 && partsOf(part).size > 0;
    return successor !== undefined || isSection ? droppedFrom(part, successor, here) : here.join(".");
  });
}

/** `pending` is a process that has not answered yet, as while its handler runs. */
export type Uptake = "taken-up" | "pending" | "not-taken-up";

const UPTAKE_TIMEOUT = 10 * SECOND;
const LOOK_EVERY = 50;

/** What the long-lived process that runs a watch says of itself. Arming clears it, until that process has noticed. */
async function ownerOf({ store }: Project, name: string) {
  const owner = (await loadBookkeeping(store, name)).book?.longLived;
  return owner?.stoppedAt === undefined ? owner : undefined;
}

export async function isRunning(project: Project, name: string): Promise<boolean> {
  return (await ownerOf(project, name)) !== undefined && (await project.store.isOwned?.(name)) !== false;
}

/** Whether the process that runs a watch, which was just armed, has the runbook that was saved at `savedAt`. */
export async function awaitUptake(
  project: Project,
  name: string,
  savedAt: number,
  signal?: AbortSignal,
): Promise<Uptake> {
  const deadline = Date.now() + UPTAKE_TIMEOUT;
  while (Date.now() < deadline && !signal?.aborted) {
    const owner = await ownerOf(project, name);
    if (owner) return (owner.loadedAt ?? 0) >= savedAt ? "taken-up" : "not-taken-up";
    await sleep(LOOK_EVERY);
  }
  return "pending";
}
