import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  type FSWatcher,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  type WatchListener,
  watch,
} from "node:fs";
import { join } from "node:path";
import { own, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Claimant, SignOfLife } from "../ports/store.ts";
import { ifPossible, ifThere, makeFolder, readJson, replaceFiles } from "./files.ts";
import { isLocked, lock } from "./kernel-lock.ts";

/**
 * A process shows itself to others through two files in `.processes`, however many watches it owns.
 * It holds the kernel lock on `ID.lock`, to which others append the name of a watch that they have
 * changed. And it rewrites `ID.json` with the sign of life of each of its watches.
 */

const PULSE_EVERY = 5 * SECOND;
const MAX_BELL_BYTES = 64 * 1024;

const pulseSchema = z.object({
  format: z.literal(1),
  watches: z.record(
    z.string(),
    z.object({ polls: z.int(), polledAt: z.number(), nextPollAt: z.nullable(z.number()) }),
  ),
});

const fileOf = (root: string, id: string, ending: "lock" | "json" | "new") =>
  join(root, ".processes", `${id}.${ending}`);

export interface Presence {
  readonly id: string;
  readonly claimants: Map<string, Claimant>;
  /** Whether its files are still there. */
  isShown(): boolean;
  /** Makes its files again, under the same id, after they were deleted. */
  showAgain(): void;
  leave(): void;
}

export function appear(root: string): Presence {
  const id = `${process.pid}-${Math.random().toString(36).slice(2, 12)}`;
  const claimants = new Map<string, Claimant>();
  let hide = show(root, id, claimants);
  return {
    id,
    claimants,
    isShown: () => existsSync(fileOf(root, id, "lock")),
    showAgain() {
      const hideOld = hide;
      hide = show(root, id, claimants);
      hideOld();
      // Nobody could ring while the bell was gone.
      for (const claimant of claimants.values()) claimant.changed();
    },
    leave() {
      ifPossible(() => forget(root, id));
      hide();
    },
  };
}

/** Takes the process's lock, and starts its bell and its pulse. Gives the function that ends all three. */
function show(root: string, id: string, claimants: ReadonlyMap<string, Claimant>): () => void {
  const path = fileOf(root, id, "lock");
  makeFolder(join(root, ".processes"));
  // Locked before it takes its name, so that nobody sees it unlocked and sweeps it away.
  const unlock = lock(fileOf(root, id, "new"));
  try {
    renameSync(fileOf(root, id, "new"), path);
  } catch (thrown) {
    unlock?.();
    throw thrown;
  }

  const hear = bellReader(path, claimants);
  const pulse = pulseWriter(fileOf(root, id, "json"), claimants);
  // Where the system cannot watch a file, the bell is still heard at each pulse.
  const watcher = watchIfPossible(path, hear);
  const timer = setInterval(() => {
    hear();
    pulse();
  }, PULSE_EVERY).unref();
  return () => {
    clearInterval(timer);
    watcher?.close();
    unlock?.();
  };
}

export function watchIfPossible(path: string, listener: WatchListener<string>): FSWatcher | undefined {
  try {
    return watch(path, { persistent: false }, listener).on("error", () => listener("change", null));
  } catch {
    return undefined;
  }
}

function bellReader(path: string, claimants: ReadonlyMap<string, Claimant>): () => void {
  let heard = 0;
  return () => {
    try {
      // A deleted bell is made again, and then every watch is told.
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? heard;
      if (size === heard) return;
      const rung = readFileSync(path).subarray(heard, size).toString();
      heard = size;
      if (size < MAX_BELL_BYTES) {
        for (const name of new Set(rung.split("\n"))) claimants.get(name)?.changed();
        return;
      }
      truncateSync(path);
      heard = 0;
    } catch {
      // The bell cannot be read, so any watch may have changed, as after emptying it.
    }
    for (const claimant of claimants.values()) claimant.changed();
  };
}

function pulseWriter(path: string, claimants: ReadonlyMap<string, Claimant>): () => void {
  let written: string | undefined;
  return () => {
    // Thousands of watches that are not due must cost next to nothing, so a sum says whether any has polled.
    let polls = 0;
    for (const claimant of claimants.values()) polls += claimant.signOfLife()?.polls ?? 0;
    const stamp = `${claimants.size} ${polls}`;
    if (stamp === written) return;

    const watches = Object.fromEntries(
      [...claimants].map(([name, claimant]) => [name, claimant.signOfLife()]),
    );
    try {
      replaceFiles([{ path, bytes: JSON.stringify({ format: 1, watches }) }], false);
      written = stamp;
    } catch {
      // A process that cannot write shows as dead in `status`, and its next commit says why.
    }
  };
}

export function isAlive(root: string, id: string): boolean {
  return isLocked(fileOf(root, id, "lock"));
}

/** Tells a process that one of its watches has changed. A dead one needs no telling. */
export function ring(root: string, id: string, name: string): void {
  const fd = ifThere(() => openSync(fileOf(root, id, "lock"), constants.O_WRONLY | constants.O_APPEND));
  if (fd === undefined) return;
  try {
    appendFileSync(fd, `${name}\n`);
  } finally {
    closeSync(fd);
  }
}

/** Returns a reader of signs of life. It parses a process's file again only when that has changed. */
export function signReader(root: string): (id: string, name: string) => SignOfLife | undefined {
  let last: { stamp: string; watches: Record<string, SignOfLife> } | undefined;
  return (id, name) => {
    const path = fileOf(root, id, "json");
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const stamp = `${id} ${stats.ino} ${stats.mtimeMs}`;
    if (last?.stamp !== stamp) last = { stamp, watches: readJson(path, pulseSchema)?.watches ?? {} };
    return own(last.watches, name);
  };
}

/** Removes the files of dead processes, once no watch that they reported on still names them as its owner. */
export function sweep(root: string, ownerOf: (name: string) => string | undefined): void {
  const ids = readdirSync(join(root, ".processes")).flatMap((file) => /^(.*)\.lock$/.exec(file)?.[1] ?? []);
  for (const id of ids.filter((id) => !isAlive(root, id))) {
    const names = Object.keys(readJson(fileOf(root, id, "json"), pulseSchema)?.watches ?? {});
    if (!names.some((name) => ownerOf(name) === id)) forget(root, id);
  }
}

/** An id is never used twice, so nobody can be waiting to lock the file that this removes. */
function forget(root: string, id: string): void {
  rmSync(fileOf(root, id, "json"), { force: true });
  rmSync(fileOf(root, id, "lock"), { force: true });
}
