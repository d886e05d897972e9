import { existsSync, type FSWatcher } from "node:fs";
import { join } from "node:path";
import { linesOf, parseLedger, renderLedger } from "@watch/core";
import { applyEdits, decodeText, MAX_LEDGER_BYTES, SECOND } from "@watch/core/internal";
import { BOOKKEEPING, BOOKKEEPING_COPY, damagedName, INSTANCE, LEDGER } from "../model/names.ts";
import type { Claimant } from "../ports/store.ts";
import { ifPossible, inside, makeFolder, readIfThere, replaceFiles } from "./files.ts";
import { OWNER_FILE, type ownership } from "./ownership.ts";
import { watchIfPossible } from "./presence.ts";

/**
 * The store is ignored by git, so `git clean -x` deletes it. An owner therefore keeps in memory the documents that
 * only its folder holds, and puts them back. The system says when a folder changes, so an idle watch costs nothing.
 * A folder counts as deleted once it no longer names its owner: a ledger that alone goes missing is not put back.
 */

const KEPT = [LEDGER, INSTANCE];
const LOOK_EVERY = 2 * SECOND;
/** A deletion is left to finish, since it would fail on a folder that fills again. */
const QUIET_FOR = 300;

interface Backup {
  claimant: Claimant;
  /** As Latin-1, which holds any bytes, and keeps none of Node's shared buffers alive. */
  documents: Map<string, string>;
  watcher?: FSWatcher | undefined;
}

type Locked = (watch: string, edit: () => void) => Promise<void>;

export function recovery(root: string, owners: ReturnType<typeof ownership>, locked: Locked) {
  const backups = new Map<string, Backup>();
  const unwatched = new Set<string>();
  const deleted = new Set<string>();
  let looking: NodeJS.Timeout | undefined;
  let settling: NodeJS.Timeout | undefined;

  const look = (watch: string) =>
    ifPossible(() => {
      const backup = backups.get(watch);
      if (!backup || deleted.has(watch)) return;
      const found = KEPT.map((name) => [name, readKept(inside(root, watch, name))] as const);
      // Asked after reading, so that a ledger begun afresh after a deletion never replaces the copy.
      if (owners.isNamed(watch)) {
        for (const [name, bytes] of found) if (bytes) backup.documents.set(name, bytes.toString("latin1"));
        return;
      }
      deleted.add(watch);
      clearTimeout(settling);
      settling = setTimeout(restoreAll, QUIET_FOR).unref();
    });

  const follow = (watch: string, backup: Backup) => {
    backup.watcher?.close();
    backup.watcher = watchIfPossible(inside(root, watch), (_, name) => {
      if (!name || name === watch || name === OWNER_FILE || KEPT.includes(name)) look(watch);
    });
    if (backup.watcher) unwatched.delete(watch);
    else unwatched.add(watch);
    look(watch);
  };

  /** Puts a watch's folder back if it was deleted. The caller holds its lock. */
  const restore = (watch: string) => {
    const backup = backups.get(watch);
    if (!backup || owners.isNamed(watch)) return;
    const folder = inside(root, watch);
    const lost = restoreDocuments(folder, backup.documents) || !existsSync(join(folder, BOOKKEEPING));
    const taken = owners.isTaken(watch);
    if (lost && !taken) restoreBookkeeping(folder, backup.claimant.bookkeeping?.());
    deleted.delete(watch);
    if (taken) {
      forget(watch);
      backup.claimant.lost?.();
      return;
    }
    owners.reclaim(watch);
    follow(watch, backup);
    if (lost) backup.claimant.restored?.();
  };

  /** A project that was itself deleted stays deleted. */
  const restoreIfWanted = async (watch: string) => {
    if (existsSync(join(root, "..", ".."))) await locked(watch, () => restore(watch));
  };

  const restoreAll = async () => {
    for (const watch of [...deleted]) {
      // One that fails is tried at the next look, and the owner's next commit reports what is wrong with the disk.
      await restoreIfWanted(watch).catch(() => unwatched.add(watch));
      deleted.delete(watch);
    }
  };

  /** Catches what the system does not report, such as the whole store being moved away. */
  const lookAround = () =>
    ifPossible(() => {
      const present = owners.isPresent();
      for (const watch of present ? unwatched : backups.keys()) look(watch);
      if (!present && deleted.size === 0 && existsSync(root)) owners.reappear();
    });

  const forget = (watch: string) => {
    backups.get(watch)?.watcher?.close();
    for (const holder of [backups, unwatched, deleted]) holder.delete(watch);
    if (backups.size > 0) return;
    clearInterval(looking);
    looking = undefined;
  };

  return {
    restore,

    /** Guards a watch that this process has claimed. Gives the function to call before letting it go. */
    keep(watch: string, claimant: Claimant): () => Promise<void> {
      const backup: Backup = { claimant, documents: new Map() };
      backups.set(watch, backup);
      follow(watch, backup);
      looking ??= setInterval(lookAround, LOOK_EVERY).unref();
      return async () => {
        if (backups.get(watch) !== backup) return;
        try {
          if (!owners.isNamed(watch)) await restoreIfWanted(watch);
        } finally {
          forget(watch);
        }
      };
    },
  };
}

function readKept(path: string): Buffer | undefined {
  return readIfThere(path, MAX_LEDGER_BYTES);
}

/** Says whether any had to be written. */
function restoreDocuments(folder: string, documents: Backup["documents"]): boolean {
  const files = [...documents].flatMap(([name, kept]) => {
    const path = join(folder, name);
    const old = Buffer.from(kept, "latin1");
    const fresh = readKept(path);
    if (!fresh) return [{ path, bytes: old }];
    const merged = name === LEDGER && !fresh.equals(old) && mergeLedgers(decodeText(old), decodeText(fresh));
    return merged ? [{ path, bytes: Buffer.from(merged) }] : [];
  });
  replaceFiles(files);
  return files.length > 0;
}

/**
 * Another process may begin a new ledger before the old one is back. Its lines are added to the old one, as if that
 * had never gone, so none of them replaces a prohibition. A damaged one is left for the operator.
 */
function mergeLedgers(old: string, fresh: string): string | undefined {
  return parseLedger(old)
    .andThen((ledger) =>
      parseLedger(fresh).map((begun) => {
        const edits = linesOf(begun).map((line) => ({ key: line.key, line }));
        return renderLedger(applyEdits(ledger, edits, Date.now()).ledger);
      }),
    )
    .unwrapOr(undefined);
}

/** What another process began meanwhile knows nothing of the watch's past, so it is set aside. */
function restoreBookkeeping(folder: string, text: string | undefined): void {
  if (text === undefined) return;
  const begun = readIfThere(join(folder, BOOKKEEPING));
  const aside = join(folder, damagedName(BOOKKEEPING, Date.now()));
  if (begun) makeFolder(join(aside, ".."));
  replaceFiles([
    ...(begun ? [{ path: aside, bytes: begun }] : []),
    ...[BOOKKEEPING, BOOKKEEPING_COPY].map((name) => ({ path: join(folder, name), bytes: text })),
  ]);
}
