import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { formatTime, toWatchError } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Claim, Claimant, SignOfLife } from "../ports/store.ts";
import { ifPossible, inside, readJson, replaceFiles } from "./files.ts";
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
  const read = (watch: string) => readJson(inside(root, watch, OWNER_FILE), ownerSchema);
  const write = (watch: string, owner: Owner) =>
    replaceFiles([{ path: inside(root, watch, OWNER_FILE), bytes: JSON.stringify(owner) }], false);
  const signOf = signReader(root);
  /** What this process wrote into each watch that it owns. */
  const held = new Map<string, Owner>();
  let presence: Presence | undefined;

  const liveOwner = (watch: string, owner: Owner | undefined): { owner: string } | undefined => {
    if (held.has(watch)) return { owner: `this process (${process.pid})` };
    return owner?.id && owner.id !== presence?.id && isAlive(root, owner.id)
      ? { owner: owner.description }
      : undefined;
  };

  const signOfLife = (watch: string, owner: Owner | undefined): SignOfLife | undefined =>
    presence?.claimants.get(watch)?.signOfLife() ?? (owner?.id ? signOf(owner.id, watch) : undefined);

  /** While this process lives nobody else writes the file, so no lock is needed. */
  const disown = (watch: string, nobody: Owner) => {
    try {
      write(watch, nobody);
    } catch {
      // Removing it needs no space, and frees the watch just as well.
      rmSync(inside(root, watch, OWNER_FILE), { force: true });
    }
  };

  const reappear = () => {
    if (presence?.isShown() === false) presence.showAgain();
  };

  const take = (watch: string, claimant: Claimant, last: Owner | undefined): Claim => {
    const predecessor = signOfLife(watch, last);
    // The time keeps epochs rising even if the file is lost.
    const epoch = Math.max((last?.epoch ?? 0) + 1, Date.now());
    const description = `process ${process.pid} on ${hostname()}, since ${formatTime(Date.now())}`;
    const first = !presence;
    reappear();
    const self = presence ?? appear(root);
    const owner: Owner = { format: 1, epoch, id: self.id, description };
    try {
      write(watch, owner);
    } catch (thrown) {
      if (first) self.leave();
      throw thrown;
    }
    presence = self;
    self.claimants.set(watch, claimant);
    held.set(watch, owner);
    if (first) ifPossible(() => sweep(root, (name) => read(name)?.id ?? undefined));

    const release = async () => {
      if (held.get(watch)?.epoch !== epoch) return;
      held.delete(watch);
      self.claimants.delete(watch);
      if (self.claimants.size === 0) {
        presence = undefined;
        self.leave();
      } else if (read(watch)?.epoch === epoch) {
        disown(watch, { ...owner, id: null });
      }
    };
    return { epoch, predecessor, release };
  };

  return {
    signOfLife: (watch: string) => signOfLife(watch, read(watch)),
    reappear,

    isOwned(watch: string): boolean | undefined {
      try {
        return liveOwner(watch, read(watch)) !== undefined;
      } catch (thrown) {
        // A store can be read where locks do not work, and there nobody can tell.
        if (toWatchError(thrown).code === "no-file-locks") return undefined;
        throw thrown;
      }
    },

    isPresent: (): boolean => presence?.isShown() ?? true,

    /** Whether a watch that this process owns still says so. */
    isNamed: (watch: string, epoch = held.get(watch)?.epoch): boolean => read(watch)?.epoch === epoch,

    /** Whether another process has claimed it since, and still runs. */
    isTaken(watch: string): boolean {
      const id = read(watch)?.id;
      return typeof id === "string" && id !== presence?.id && isAlive(root, id);
    },

    /** Shows again that this process owns a watch whose files were deleted. The caller holds its lock. */
    reclaim(watch: string): void {
      const owner = held.get(watch);
      reappear();
      if (owner) write(watch, owner);
    },

    /** A live owner is looked for before the lock is taken, because a paused one may be holding it. */
    claim: async (watch: string, claimant: Claimant): Promise<Claim | { owner: string }> =>
      liveOwner(watch, read(watch)) ??
      withLock(inside(root, watch, LOCK_FILE), () => {
        const last = read(watch);
        return liveOwner(watch, last) ?? take(watch, claimant, last);
      }),

    isCurrent: (watch: string, epoch: number): boolean => (read(watch) ?? held.get(watch))?.epoch === epoch,

    tellOwner(watch: string): void {
      // An owner that is not told still finds out at its next commit.
      ifPossible(() => {
        const id = read(watch)?.id;
        if (id) ring(root, id, watch);
      });
    },
  };
}
