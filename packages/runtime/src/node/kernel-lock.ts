import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { WatchError } from "@watch/core";
import { messageOf } from "@watch/core/internal";
import { ifThere, PRIVATE_FILE, statIfThere } from "./files.ts";

/**
 * Locks that the kernel holds for an open file. Unlike a lock with a timeout or a process id, one
 * is freed the instant its process dies, and never while that process is only paused.
 */

const LONGEST_WAIT = 10_000;

interface Native {
  tryLock(fd: number, options?: { shared: boolean }): boolean;
}

let native: Native | undefined;

function tryLock(fd: number, shared = false): boolean {
  // Calling the addon there ends the process. Deno's own locks are of a kind that a Node process would not see.
  if (process.versions.deno)
    throw new WatchError(
      "no-file-locks",
      "Deno cannot take the file store's locks. Use kvStore, for example on node:sqlite, or run this on Node or Bun.",
    );
  try {
    native ??= createRequire(import.meta.url)("fs-native-extensions");
  } catch (thrown) {
    throw new WatchError(
      "no-file-locks",
      `Writing to a file store needs the package fs-native-extensions, which did not load on ${process.platform}-${process.arch} (${messageOf(thrown).split("\n")[0]}). Install optional dependencies, or use another store.`,
    );
  }
  try {
    return native?.tryLock(fd, { shared }) ?? false;
  } catch (thrown) {
    throw new WatchError(
      "no-file-locks",
      `This file system gives no locks (${messageOf(thrown)}). Keep the project on a local disk, or use another store.`,
    );
  }
}

/** Takes the lock on a file, creating it. Gives the function that frees it, or `undefined` if it is held. */
export function lock(path: string): (() => void) | undefined {
  // Windows locks no file that is open only for appending.
  const fd = openSync(path, "a+", PRIVATE_FILE);
  let locked = false;
  try {
    locked = tryLock(fd);
    return locked ? () => closeSync(fd) : undefined;
  } finally {
    if (!locked) closeSync(fd);
  }
}

export function isLocked(path: string): boolean {
  const fd = statIfThere(path) && ifThere(() => openSync(path, "r"));
  if (fd === undefined) return false;
  try {
    return !tryLock(fd, true);
  } finally {
    closeSync(fd);
  }
}

/** Runs a short edit under a lock. It is synchronous so that the lock is held for as little time as can be. */
export async function withLock<Value>(path: string, edit: () => Value): Promise<Value> {
  for (let waited = 0; waited < LONGEST_WAIT; ) {
    const unlock = lock(path);
    if (unlock) {
      try {
        return edit();
      } finally {
        unlock();
      }
    }
    const pause = 1 + Math.random() * Math.min(50, waited);
    await sleep(pause);
    waited += pause;
  }
  throw new WatchError(
    "locked",
    `Another process has held ${path} for 10 seconds. If it is paused, continue it or end it.`,
  );
}
