import type { WatchError } from "@watch/core";
import { type RunningWatch, startWatch } from "@watch/runtime";
import { IDLE_CLAIMANT } from "@watch/runtime/internal";
import { type Project, requireRunbook } from "../operations/project.ts";
import { warn } from "../terminal/output.ts";
import { troubleShower } from "../terminal/trouble.ts";

/** The start lost a race with another process, which the store will show. */
const OVERTAKEN = new Set(["owned", "disarmed", "ended"]);

/** The watches that the server runs because no other process does. Each wake stays pending until the model ends its pass. */
export class Runners {
  readonly #running = new Map<string, Promise<RunningWatch | undefined>>();

  constructor(
    private readonly project: Project,
    private readonly signal: AbortSignal,
  ) {}

  /** Starts a watch unless something runs it already, and says whether this server now does. */
  async ensure(name: string): Promise<boolean> {
    const known = this.#running.get(name);
    if (known) return (await known) !== undefined;
    const starting = this.#start(name);
    this.#running.set(name, starting);
    const forget = () => this.#running.get(name) === starting && this.#running.delete(name);
    starting.then((watch) => watch?.done).then(forget, forget);
    return (await starting) !== undefined;
  }

  /** Lets a watch go, and says whether this server was running it. */
  async stop(name: string): Promise<boolean> {
    const starting = this.#running.get(name);
    const watch = await starting?.catch(() => undefined);
    await watch?.stop();
    if (this.#running.get(name) === starting) this.#running.delete(name);
    return watch !== undefined;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((name) => this.stop(name)));
  }

  async #start(name: string): Promise<RunningWatch | undefined> {
    const { project, signal } = this;
    // Asked first, because the owner may have a runbook or a secret that this process lacks.
    const claim = await project.store.claim(name, IDLE_CLAIMANT);
    if ("owner" in claim) return undefined;
    await claim.release();

    const runbook = await requireRunbook(project, name);
    const onError = ({ message }: WatchError) => warn(`${name}: ${message}`);
    const options = { ...project, signal, ack: true, onEvent: troubleShower(runbook), onError };
    const started = await startWatch(runbook, options);
    if (started.isErr()) {
      if (OVERTAKEN.has(started.error.code)) return undefined;
      throw started.error;
    }
    void started.value.done.then((ending) => ending.event === "failed" && onError(ending.error));
    return started.value;
  }
}
