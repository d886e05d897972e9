import { orThrow } from "@watch/core";
import { SECOND, toResult } from "@watch/core/internal";
import type { JournalLine, RunningWatch, Wake } from "@watch/runtime";
import {
  type Bookkeeping,
  handOut,
  loadBookkeeping,
  runbookFor,
  startFollowing,
} from "@watch/runtime/internal";
import { type Project, stemOf } from "../operations/project.ts";
import { type Definition, runbookCache } from "../operations/runbooks.ts";
import { troubleListener } from "../terminal/trouble.ts";
import { isFollowed, placeOf } from "./followed.ts";

const RETRY_AFTER = 30 * SECOND;
/** Long enough for an MCP call that is waiting for the same wake to take it first. */
const HOLD_BACK = 500;
/** The start lost a race with another process, which the next look will show. */
const OVERTAKEN = ["owned", "disarmed", "ended", "stopped"];

export interface Following {
  /** Follows only these watches and templates. Default: all. */
  names?: readonly string[];
  /** Follows only what was armed for the agent. A watch with no handler of its own then waits for the agent's pass. */
  byAgent: boolean;
  ack: boolean;
  signal: AbortSignal;
  /** `needsPass` is false for a wake that is told once this settles. */
  onWake(wake: Wake, needsPass: boolean): Promise<void>;
  /** Hears of trouble on a topic again and again while it lasts, and then `undefined`. */
  onTrouble(watch: string, topic: string, message: string | undefined): void;
  /** Whether to leave a wake to the host that armed its watch. */
  leavesTo?(agent: string | undefined): boolean;
}

interface Followed {
  running?: { watch: RunningWatch; definition: Definition } | undefined;
  /** The last definition that started. */
  good?: Definition;
  /** A start that failed is tried again after a while, or as soon as the watch is edited or armed. */
  failed?: { definition: Definition; armedAt: number; until: number };
  /** When the wake that no agent has been shown was first found. */
  unseen?: { token: string; since: number };
}

/** Runs the watches that were armed in a project, as they come, change and go. Call `look` every second or so. */
export class Follower {
  readonly #followed = new Map<string, Followed>();
  readonly #place: string;
  readonly #cache: ReturnType<typeof runbookCache>;
  /** Why each runbook file did not load when it was last saved. */
  readonly #broken = new Map<string, string>();

  constructor(
    private readonly project: Project,
    private readonly options: Following,
  ) {
    this.#place = placeOf(project);
    this.#cache = runbookCache(project, {
      adapt: (loaded) => {
        this.#broken.delete(loaded.name);
        return loaded;
      },
      onError: ({ message }, name) => this.#broken.set(name, message),
    });
  }

  /** Gives how many watches it follows. Trouble with one hides no other. */
  async look(): Promise<number> {
    const { names = [], onTrouble } = this.options;
    const books = new Map<string, Bookkeeping>();
    for (const name of await this.project.store.list()) {
      if (names.length > 0 && !names.includes(name) && !names.includes(stemOf(name))) continue;
      const found = await toResult(() => this.#ifFollowed(name));
      if (found.isOk() && found.value) books.set(name, found.value);
      onTrouble(name, "store", found.isErr() ? found.error.message : undefined);
    }
    const files = new Set([...books.keys()].flatMap((name) => [name, stemOf(name)]));
    // While a deleted store is being put back, its watches are running and not listed.
    await this.#cache.refresh((name) => files.has(name) || this.#followed.has(name));
    for (const [name, book] of books) {
      if (this.options.signal.aborted) break;
      const followed = this.#followed.get(name) ?? {};
      this.#followed.set(name, followed);
      await this.#keepRunning(name, book, followed);
      await this.#announce(name, book, followed);
    }
    return this.#followed.size;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#followed.values()].map(({ running }) => running?.watch.stop()));
  }

  async #ifFollowed(name: string): Promise<Bookkeeping | undefined> {
    const { book } = await loadBookkeeping(this.project.store, name);
    const followed = this.#followed.get(name);
    if (!book) return undefined;
    if (!book.end && isFollowed(book, this.#place, this.options.byAgent)) return book;
    if (followed && !book.end) {
      await followed.running?.watch.stop();
      const message = `It is no longer followed, because it was run with --once or armed with --no-agent. \`watchctl arm ${name}\` takes it back.`;
      this.options.onTrouble(name, "runbook", message);
    }
    // One that has ended stops by itself, once its last pings are out.
    if (!followed?.running) this.#followed.delete(name);
    return undefined;
  }

  async #keepRunning(name: string, book: Bookkeeping, followed: Followed): Promise<void> {
    const { runbooks } = this.#cache;
    const definition =
      runbooks.find((one) => one.name === name) ??
      runbooks.find((one) => "instance" in one && one.name === stemOf(name));
    const broken = this.#broken.get(definition?.name ?? name) ?? this.#broken.get(stemOf(name));
    const fault = broken ?? (definition ? undefined : "It has no runbook in watches/.");
    this.#report(name, "runbook", fault, followed);

    const { failed, running } = followed;
    const isResting =
      failed &&
      failed.definition === definition &&
      failed.armedAt === book.armedAt &&
      Date.now() < failed.until;
    const fresh = isResting || running?.definition === definition ? undefined : definition;
    // A handler that is running may be in the middle of an action, so it finishes first.
    if (running && fresh && book.lease?.holder !== "process") await running.watch.stop();
    if (followed.running || (book.wantedUntil ?? 0) > Date.now()) return;
    if (await this.project.store.isOwned?.(name)) return;

    if (fresh) {
      const fault = await this.#tryToStart(name, fresh, followed);
      this.#report(name, "start", fault, followed);
      if (fault === undefined) return;
      followed.failed = { definition: fresh, armedAt: book.armedAt, until: Date.now() + RETRY_AFTER };
    }
    if (followed.good && followed.good !== definition) {
      const fault = await this.#tryToStart(name, followed.good, followed);
      this.options.onTrouble(
        name,
        "fallback",
        fault && `The runbook that it had does not start either. ${fault}`,
      );
    }
  }

  /** Gives why it could not start, unless that is only that another process got there first. */
  async #tryToStart(name: string, definition: Definition, followed: Followed): Promise<string | undefined> {
    const started = await toResult(() => this.#start(name, definition, followed));
    return started.isErr() && !OVERTAKEN.includes(started.error.code) ? started.error.message : undefined;
  }

  #report(name: string, topic: string, fault: string | undefined, { good }: Followed): void {
    const state = good ? "It keeps the runbook that it had." : "It is not running.";
    this.options.onTrouble(name, topic, fault && `${state} ${fault}`);
  }

  async #start(name: string, definition: Definition, followed: Followed): Promise<void> {
    const { project, options } = this;
    const { byAgent, signal } = options;
    const runbook = await runbookFor(name, [definition], project.store);
    if (!runbook) return;
    const ack = byAgent ? !runbook.act && runbook.tickCmd === undefined : options.ack;
    const say = (message: string) => options.onTrouble(name, "running", message);
    const listen = troubleListener(runbook, say);
    // Each line costs an agent a turn. A lapsed pass comes again as a wake, and damage that needs anyone is pinged.
    const isSpared = ({ event }: JournalLine) =>
      byAgent && (event === "damaged" || (ack && event === "pass-failed"));
    const onEvent = (line: JournalLine) => (isSpared(line) ? undefined : listen(line));
    const onWake = (wake: Wake) => options.onWake(wake, false);
    const watch = orThrow(
      await startFollowing(runbook, {
        ...project,
        signal,
        ack,
        ...(!ack && !byAgent && { onWake }),
        onEvent,
        onError: ({ message }) => say(message),
      }),
    );
    Object.assign(followed, { running: { watch, definition }, good: definition });
    void watch.done.then((ending) => {
      followed.running = undefined;
      if (ending.event === "failed") say(ending.error.message);
    });
  }

  /** Wakes come from the store, so it does not matter whether this process, another follower or an MCP server runs the watch. */
  async #announce(name: string, { lease, follow }: Bookkeeping, followed: Followed): Promise<void> {
    const { ack, byAgent, leavesTo, onWake } = this.options;
    if (!(ack || byAgent) || !lease?.unseen || leavesTo?.(follow?.agent)) return;
    if (followed.unseen?.token !== lease.token) followed.unseen = { token: lease.token, since: Date.now() };
    if (Date.now() - followed.unseen.since < HOLD_BACK) return;
    const wake = await handOut(name, this.project);
    if (wake) await onWake(wake, true);
  }
}
