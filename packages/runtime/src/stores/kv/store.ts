import { type Clock, type Duration, orThrow, systemClock, WatchError } from "@watch/core";
import {
  codeOf,
  functionSchema,
  MINUTE,
  positiveDurationSchema,
  quote,
  SECOND,
  validate,
} from "@watch/core/internal";
import * as z from "zod/mini";
import { checkName } from "../../model/names.ts";
import type { Claimant, Store } from "../../ports/store.ts";
import { decideCommit, findDocument, type Head, headSchema, isHeld, NEW_HEAD, takeLease } from "./head.ts";
import { appendToLog, readLog } from "./log.ts";
import { cellsOf, type KeyValue } from "./values.ts";

export interface KvStoreOptions {
  /** Put before every key. Default: `"watch:"`. */
  prefix?: string;
  clock?: Clock;
  /** How long a dead owner keeps a watch. A live one renews it. Default: `"60s"`. */
  lease?: Duration;
}

const settingsSchema = z.strictObject({
  get: functionSchema<KeyValue["get"]>(),
  compareAndSet: functionSchema<KeyValue["compareAndSet"]>(),
  prefix: z.optional(z.string()),
  clock: z.optional(
    z.object({ now: functionSchema<Clock["now"]>(), after: functionSchema<Clock["after"]>() }),
  ),
  lease: z.optional(positiveDurationSchema.check(z.refine((ms) => ms >= SECOND, "must be 1s or more"))),
});
const indexSchema = z.object({ watches: z.array(z.string()) });
const documentSchema = z.object({ version: z.int(), text: z.string() });

const LARGE = 64 * 1024;

/** A large document, or one of the many in a folder such as the archive, would make every commit larger. */
const hasOwnKey = (document: string, text: string) => document.includes("/") || text.length > LARGE;

/**
 * Keeps watches in any database that can read a key and compare-and-set it. Wrong arguments throw.
 *
 * @example export const cron = () => tick(deploy, { store: kvStore({ get, compareAndSet }) });
 */
export function kvStore(kv: KeyValue, options: KvStoreOptions = {}): Store {
  const given = { ...options, get: kv?.get, compareAndSet: kv?.compareAndSet };
  const { prefix = "watch:", lease = MINUTE } = orThrow(
    validate(settingsSchema, given, "bad-store", "kvStore"),
  );
  const { clock = systemClock } = options;
  const cells = cellsOf(kv, prefix);
  const keyOf = (watch: string, part: string) => `${orThrow(checkName(watch))}/${part}`;
  const headOf = (watch: string) => cells(keyOf(watch, "head"), headSchema);
  const ownKey = (watch: string, document: string) =>
    cells(keyOf(watch, `document/${document}`), documentSchema);
  const index = cells("index", indexSchema);
  const owners = new Map<string, { epoch: number; claimant: Claimant }>();

  const enlist = (watch: string) =>
    index.change(({ watches } = { watches: [] }) => ({
      next: watches.includes(watch) ? undefined : { watches: [...watches, watch].sort() },
      result: undefined,
    }));

  /** Such a document is committed in the head like any other, and so fenced, and only then moved out. */
  const moveOut = async (watch: string, { documents }: Head) => {
    for (const { name, version, text } of documents) {
      if (text === undefined || !hasOwnKey(name, text)) continue;
      const moved = await ownKey(watch, name).change((old) =>
        old && old.version >= version
          ? { result: old.version === version && old.text === text }
          : { next: { version, text }, result: true },
      );
      if (!moved) continue;
      await headOf(watch).change((head) => ({
        next: head && {
          ...head,
          documents: head.documents.map((kept) =>
            kept.name === name && kept.version === version ? { name, version } : kept,
          ),
        },
        result: undefined,
      }));
    }
  };

  const hasDocuments = async (watch: string) => {
    try {
      return Boolean((await headOf(watch).read())?.documents.length);
    } catch (thrown) {
      // A watch that cannot be read must neither vanish from the list nor hide the others.
      if (codeOf(thrown) === "store-failed") throw thrown;
      return true;
    }
  };

  return {
    async claim(watch, claimant) {
      const claim = await takeLease(headOf(watch), claimant, { clock, length: lease });
      if ("owner" in claim) return claim;
      owners.set(watch, { epoch: claim.epoch, claimant });
      const release = () => {
        if (owners.get(watch)?.epoch === claim.epoch) owners.delete(watch);
        return claim.release();
      };
      return { ...claim, release };
    },

    async load(watch, document) {
      const kept = findDocument(await headOf(watch).read(), document);
      if (!kept) return undefined;
      if (kept.text !== undefined) return { text: kept.text, version: String(kept.version) };
      const moved = await ownKey(watch, document).read();
      if (moved && moved.version >= kept.version) return { text: moved.text, version: String(moved.version) };
      const key = quote(prefix + keyOf(watch, `document/${document}`));
      throw new WatchError("damaged", `The key ${key} is missing or out of date. Restore it.`);
    },

    async commit(watch, writes, epoch) {
      const { next, result } = await headOf(watch).change(async (head = NEW_HEAD) => {
        const decided = decideCommit(head, writes, epoch);
        // Listed first, so that a crash cannot leave a watch that nobody finds.
        if (decided.next && head.documents.length === 0) await enlist(watch);
        return { next: decided.next, result: decided };
      });
      if (!next) return result;
      // The commit stands either way, and the next one moves what this leaves.
      await moveOut(watch, next).catch(() => undefined);
      if (epoch === undefined) owners.get(watch)?.claimant.changed();
      return result;
    },

    async append(watch, log, lines) {
      if (lines.length > 0) await appendToLog(cells, keyOf(watch, `log/${log}`), lines);
    },

    read: (watch, log) => readLog(cells, keyOf(watch, `log/${log}`)),

    async list(watch) {
      if (watch !== undefined)
        return (await headOf(watch).read())?.documents.map(({ name }) => name).sort() ?? [];
      const kept: string[] = [];
      for (const name of (await index.read())?.watches ?? []) if (await hasDocuments(name)) kept.push(name);
      return kept;
    },

    signOfLife: async (watch) => (await headOf(watch).read())?.lease?.sign,

    isOwned: async (watch) => isHeld((await headOf(watch).read())?.lease, clock.now()),
  };
}
