import type { Claimant, Store, Stored } from "../ports/store.ts";

const MAX_LOG_LINES = 100_000;

interface Kept {
  documents: Map<string, Stored>;
  logs: Map<string, string[]>;
  epoch: number;
  owner?: Claimant | undefined;
}

/** A store that lasts as long as the process: for tests, and for watches that need no successor. */
export function memoryStore(): Store {
  const watches = new Map<string, Kept>();
  let commits = 0;
  const open = (watch: string): Kept => {
    const kept = watches.get(watch) ?? { documents: new Map(), logs: new Map(), epoch: 0 };
    watches.set(watch, kept);
    return kept;
  };

  return {
    async claim(watch, claimant) {
      const kept = open(watch);
      if (kept.owner) return { owner: "this process" };
      kept.owner = claimant;
      const epoch = ++kept.epoch;
      const release = async () => {
        if (kept.epoch === epoch) kept.owner = undefined;
      };
      return { epoch, release };
    },

    load: async (watch, document) => watches.get(watch)?.documents.get(document),

    async commit(watch, writes, epoch) {
      const { documents, owner, epoch: current } = open(watch);
      if (epoch !== undefined && epoch !== current) return { outcome: "fenced" };
      if (writes.some(({ document, version }) => documents.get(document)?.version !== version)) {
        return { outcome: "conflict" };
      }
      const version = String(++commits);
      for (const { document, text } of writes) documents.set(document, { text, version });
      if (epoch === undefined) owner?.changed();
      return { outcome: "committed", versions: writes.map(() => version) };
    },

    async append(watch, log, lines) {
      const { logs } = open(watch);
      const kept = logs.get(log) ?? [];
      for (const line of lines) kept.push(line);
      logs.set(log, kept.length > 2 * MAX_LOG_LINES ? kept.slice(-MAX_LOG_LINES) : kept);
    },

    async *read(watch, log) {
      yield* watches.get(watch)?.logs.get(log)?.slice() ?? [];
    },

    async list(watch) {
      if (watch !== undefined) return [...(watches.get(watch)?.documents.keys() ?? [])].sort();
      return [...watches].flatMap(([name, { documents }]) => (documents.size > 0 ? [name] : [])).sort();
    },

    signOfLife: async (watch) => watches.get(watch)?.owner?.signOfLife(),

    isOwned: async (watch) => watches.get(watch)?.owner !== undefined,
  };
}
