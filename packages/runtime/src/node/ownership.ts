import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { formatTime } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Claim, Claimant, SignOfLife } from "../ports/store.ts";
import { ifPossible, readJson, replaceFiles } from "./files.ts";
import { withLock } from "./kernel-lock.ts";
import { appear, isAlive, type Presence, ring, signReader, sweep } from "./presence.ts";

export const OWNER_FILE = ".owner.json";
export const LOCK_FILE = ".lock";

const ownerSchema = z.object({
  format: z.literal(1),
  epoch: z.int(),
  /** The owning process, or `null` once it has let go. */
  id: z.nullable(z.string().check(z.regex(/^[\w-]+$/))),
  description: z.string(),
});
type Owner = z.infer<typeof ownerSchema>;

/** Who owns which watch under `root`. A watch names its owning process; the kernel says if that still lives. */
export function ownership(root: string) {
  const read = (watch: string) => readJson(join(root, watch, OWNER_FILE), ownerSchema);
  const write = (watch: string, owner: Owner) =>
    replaceFiles([{ path: join(root, watch, OWNER_FILE), bytes: JSON.stringify(owner) }], false);
  const signOf = signReader(root);
  const epochs = new Map<string, number>();
  let presence: Presence | undefined;

  const liveOwner = (watch: string): { owner: string } | undefined => {
    if (epochs.has(watch)) return { owner: `this process (${process.pid})` };
    const owner = read(watch);
    return owner?.id && owner.id !== presence?.id && isAlive(root, owner.id)
      ? { owner: owner.description }
      : undefined;
  };

  const signOfLife = (watch: string): SignOfLife | undefined => {
    const id = read(watch)?.id;
    return presence?.claimants.get(watch)?.signOfLife() ?? (id ? signOf(id, watch) : undefined);
  };

  /** While this process lives nobody else writes the file, so no lock is needed. */
  const disown = (watch: string, nobody: Owner) => {
    try {
      write(watch, nobody);
    } catch {
      // Removing it needs no space, and frees the watch just as well.
      rmSync(join(root, watch, OWNER_FILE), { force: true });
    }
  };

  const take = (watch: string, claimant: Claimant): Claim => {
    const predecessor = signOfLife(watch);
    // The time keeps epochs rising even if the file is lost.
    const epoch = Math.max((read(watch)?.epoch ?? 0) + 1, Date.now());
    const description = `process ${process.pid} on ${hostname()}, since ${formatTime(Date.now())}`;
    const first = !presence;
    const self = presence ?? appear(root);
    try {
      write(watch, { format: 1, epoch, id: self.id, description });
    } catch (thrown) {
      if (first) self.leave();
      throw thrown;
    }
    presence = self;
    self.claimants.set(watch, claimant);
    epochs.set(watch, epoch);
    if (first) ifPossible(() => sweep(root, (name) => read(name)?.id ?? undefined));

    const release = async () => {
      if (epochs.get(watch) !== epoch) return;
      epochs.delete(watch);
      self.claimants.delete(watch);
      if (self.claimants.size === 0) {
        presence = undefined;
        self.leave();
      } else if (read(watch)?.epoch === epoch) {
        disown(watch, { format: 1, epoch, id: null, description });
      }
    };
    return { epoch, predecessor, release };
  };

  return {
    signOfLife,

    /** A live owner is looked for before the lock is taken, because a paused one may be holding it. */
    claim: async (watch: string, claimant: Claimant): Promise<Claim | { owner: string }> =>
      liveOwner(watch) ??
      withLock(join(root, watch, LOCK_FILE), () => liveOwner(watch) ?? take(watch, claimant)),

    isCurrent: (watch: string, epoch: number): boolean => (read(watch)?.epoch ?? epochs.get(watch)) === epoch,

    tellOwner(watch: string): void {
      // An owner that is not told still finds out at its next commit.
      ifPossible(() => {
        const id = read(watch)?.id;
        if (id) ring(root, id, watch);
      });
    },
  };
}
