import { setTimeout as sleep } from "node:timers/promises";
import { orThrow } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import { type Health, readJournal, readStatus, type Status, type Wake } from "@watch/runtime";
import { handOut } from "@watch/runtime/internal";
import { type Project, requireWatch } from "../operations/project.ts";
import type { Runners } from "./runners.ts";

const LOOK_EVERY = 200;
/** How often to ask whether the process that owned a watch has gone. */
const CLAIM_EVERY = 2 * SECOND;

export const OUTCOMES = ["wake", "handled", "none", "gone", "done", "ended"] as const;

export interface Waited {
  outcome: (typeof OUTCOMES)[number];
  wake: Wake | null;
  health: Health;
  runBy: "this server" | "another process" | null;
}

/** Finds wakes in the store, whoever runs the watch. Nothing is consumed, so a cancelled wait loses nothing. */
export class Wakes {
  /** For each watch, how many wakes it had when the model last caught up. */
  readonly #known = new Map<string, number>();

  constructor(
    private readonly project: Project,
    private readonly runners: Runners,
  ) {}

  /** The wake that awaits its pass, or else the next one within `timeout` milliseconds. */
  async next(name: string, timeout: number, signal: AbortSignal): Promise<Waited> {
    await requireWatch(this.project, name);
    const deadline = Date.now() + timeout;
    let runBy: Waited["runBy"] = null;
    for (let claimAt = 0; ; await sleep(LOOK_EVERY, undefined, { signal })) {
      const status = await this.#status(name);
      const { health, pendingWake, wakes } = status;
      if (health === "disarmed" || health === "ended") return this.#ending(status);
      if (Date.now() >= claimAt) {
        runBy = (await this.runners.ensure(name)) ? "this server" : "another process";
        claimAt = Date.now() + CLAIM_EVERY;
      }

      const known = this.#known.get(name) ?? wakes;
      const wake = pendingWake || wakes > known ? await this.#lastWake(name, pendingWake?.id) : null;
      const late = Date.now() >= deadline;
      signal.throwIfAborted();
      this.#known.set(name, wakes);
      if (!pendingWake && wake) return { outcome: "handled", wake, health, runBy };
      // The journal is written after the commit, and may lose a line to a crash. A pass shows the wake regardless.
      if (pendingWake && (wake || late)) {
        // A follower would otherwise wake the agent for it a second time.
        await handOut(name, this.project);
        return { outcome: "wake", wake, health, runBy };
      }
      if (late) return { outcome: "none", wake: null, health, runBy };
    }
  }

  /** Notes that the model has seen every wake so far, as it has when it begins a pass. */
  async caughtUp(name: string): Promise<void> {
    this.#known.set(name, (await this.#status(name)).wakes);
  }

  async #ending({ name, health }: Status): Promise<Waited> {
    const wake = await this.#lastWake(name);
    const outcome = health === "disarmed" ? "gone" : wake?.event === "done" ? "done" : "ended";
    return { outcome, wake, health, runBy: null };
  }

  async #status(name: string): Promise<Status> {
    return orThrow(await readStatus({ name }, this.project));
  }

  async #lastWake(name: string, id?: string): Promise<Wake | null> {
    const lines = orThrow(await readJournal({ name }, this.project));
    return lines.filter((line) => line.wake).findLast((wake) => id === undefined || wake.id === id) ?? null;
  }
}
