import { createHash } from "node:crypto";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { orThrow } from "@watch/core";
import { decodeText, encodingOf, MAX_LEDGER_BYTES } from "@watch/core/internal";
import { BOOKKEEPING, checkName, copyOf, isCopy, LEDGER } from "../model/names.ts";
import type { Committed, Store, Write } from "../ports/store.ts";
import { fairTurns } from "./fair-turns.ts";
import {
  diskError,
  ifThere,
  inside,
  makeFolder,
  PRIVATE_FILE,
  readIfThere,
  replaceFiles,
  statIfThere,
} from "./files.ts";
import { withLock } from "./kernel-lock.ts";
import { appendLog, readLog } from "./log-files.ts";
import { LOCK_FILE, ownership } from "./ownership.ts";
import { projectDir } from "./project-dir.ts";
import { recovery } from "./recovery.ts";

/** One store for each folder, so that a process holds one lock there however often it asks. */
const stores = new Map<string, Store>();

/**
 * Keeps each watch in `DIR/.kit/watch/NAME/`, in files that are private to their owner and ignored
 * by git. `dir` defaults to the git top level, else the current folder.
 */
export function fileStore(dir: string = projectDir()): Store {
  const root = resolve(dir, ".kit", "watch");
  const store = stores.get(root) ?? openFileStore(root);
  stores.set(root, store);
  return store;
}

function openFileStore(root: string): Store {
  const owners = ownership(root);
  const ignore = join(root, ".gitignore");
  const turnFor = fairTurns();
  const folderOf = (watch: string) => inside(root, orThrow(checkName(watch)));
  const explained = async <Value>(work: () => Value | Promise<Value>): Promise<Value> => {
    try {
      return await work();
    } catch (thrown) {
      throw diskError(thrown, root);
    }
  };
  const prepare = (watch: string): string => {
    const folder = folderOf(watch);
    if (!existsSync(folder)) makeFolder(folder);
    // An empty one is what a full disk leaves.
    if (!statIfThere(ignore)?.size) writeFileSync(ignore, "*\n", { mode: PRIVATE_FILE });
    return folder;
  };
  const locked = <Value>(watch: string, edit: (folder: string) => Value) =>
    explained(async () => {
      await turnFor(watch);
      const folder = prepare(watch);
      return withLock(inside(folder, LOCK_FILE), () => edit(folder));
    });
  const backups = recovery(root, owners, locked);

  return {
    claim: (watch, claimant) =>
      explained(async () => {
        await turnFor(watch);
        prepare(watch);
        const claim = await owners.claim(watch, claimant);
        if ("owner" in claim || !claimant.restored) return claim;
        const letGo = backups.keep(watch, claimant);
        return { ...claim, release: () => letGo().finally(claim.release) };
      }),

    load: (watch, document) =>
      explained(() => {
        const bytes = readDocument(folderOf(watch), document);
        if (!bytes) return undefined;
        let version: string | undefined;
        return {
          text: decodeText(bytes),
          // Only a writer needs it, so a cold reader is spared loading the hash function.
          get version() {
            version ??= versionOf(bytes);
            return version;
          },
        };
      }),

    commit: (watch, writes, epoch) =>
      locked(watch, (folder): Committed => {
        // A folder that still names this owner has been neither deleted nor taken over.
        if (epoch === undefined || !owners.isNamed(watch, epoch)) {
          backups.restore(watch);
          if (epoch !== undefined && !owners.isCurrent(watch, epoch)) return { outcome: "fenced" };
        }
        const committed = writeDocuments(folder, writes);
        if (epoch === undefined && committed.outcome === "committed") owners.tellOwner(watch);
        return committed;
      }),

    append: async (watch, log, lines) => {
      if (lines.length > 0) await locked(watch, (folder) => appendLog(inside(folder, log), lines));
    },

    async *read(watch, log) {
      try {
        yield* readLog(join(folderOf(watch), log));
      } catch (thrown) {
        throw diskError(thrown, root);
      }
    },

    list: (watch) =>
      explained(() => {
        if (watch !== undefined) return documentsIn(folderOf(watch));
        const names = ifThere(() => readdirSync(root, { withFileTypes: true })) ?? [];
        const kept = (name: string) =>
          [BOOKKEEPING, LEDGER].some((file) => existsSync(join(root, name, file)));
        return names
          .filter((entry) => !entry.isFile() && checkName(entry.name).isOk())
          .map(({ name }) => name)
          .filter((name) => kept(name) || documentsIn(join(root, name)).length > 0)
          .sort();
      }),

    signOfLife: (watch) => explained(() => owners.signOfLife(orThrow(checkName(watch)))),

    isOwned: (watch) => explained(() => owners.isOwned(orThrow(checkName(watch)))),

    locate: (watch, document) => join(folderOf(watch), document),
  };
}

/** A hash of the bytes, so that an edit by hand changes the version too. */
function versionOf(bytes: Uint8Array): string {
  return createHash("sha1").update(bytes).digest("base64");
}

function readDocument(folder: string, document: string): Buffer | undefined {
  return readIfThere(inside(folder, document), document === LEDGER ? MAX_LEDGER_BYTES : undefined);
}

/** Keeps the byte order mark, if any, that the file was saved with, so that untouched lines keep their bytes. */
function encode(old: Uint8Array | undefined, text: string): Buffer {
  const encoding = old && encodingOf(old.subarray(0, 3));
  if (encoding === "utf-16le") return Buffer.from(`\ufeff${text}`, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(`\ufeff${text}`, "utf16le").swap16();
  // Text that starts with a mark, or whose NULs make it look like UTF-16, needs a mark to read back.
  const doubtful = text.startsWith("\ufeff") || text.includes("\0");
  const marked = encoding !== undefined || (doubtful && decodeText(Buffer.from(text)) !== text);
  return Buffer.from(marked ? `\ufeff${text}` : text);
}

function writeDocuments(folder: string, writes: readonly Write[]): Committed {
  const files: { path: string; bytes: Uint8Array }[] = [];
  const versions: string[] = [];
  for (const { document, text, version } of writes) {
    const old = readDocument(folder, document);
    if ((old && versionOf(old)) !== version) return { outcome: "conflict" };
    const bytes = encode(old, text);
    files.push({ path: inside(folder, document), bytes });
    const copy = copyOf(document);
    if (copy) files.push({ path: inside(folder, copy), bytes });
    versions.push(versionOf(bytes));
  }
  for (const { path } of files) if (dirname(path) !== folder) makeFolder(dirname(path));
  replaceFiles(files);
  return { outcome: "committed", versions };
}

function documentsIn(folder: string): string[] {
  const entries = ifThere(() => readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.isFile() && !/^\.|\.jsonl$/.test(entry.name))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .filter((document) => !isCopy(document))
    .sort();
}
