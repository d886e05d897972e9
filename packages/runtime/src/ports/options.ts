import { type Clock, WatchError } from "@watch/core";
import { messageOf } from "@watch/core/internal";
import type { Environment } from "@watch/ping";
import type { Result } from "neverthrow";
import type { JournalLine, Wake } from "../model/journal.ts";
import type { OpenPing, Spend } from "../model/pass.ts";
import type { Store } from "./store.ts";

/** What a handler is given beside its wake. */
export interface WakeContext {
  signal: AbortSignal;
  /** All that a model with no context needs for this wake. */
  brief(options?: { limit?: number }): string;
  openPings: readonly OpenPing[];
  /** Reports what handling the wake cost. */
  spend(spend: Spend): Result<void, WatchError>;
}

/** What a pass needs from a machine that has files and processes. `@watch/runtime/node` supplies it. */
export interface Host {
  /** Where commands start, and relative paths are read from. */
  dir?: string;
  /** Reads a document that a ledger line cites. It throws for one outside the project. */
  readDocument?(path: string): string | Promise<string>;
  /** The main checkout, where the project is a linked git worktree. Its prohibitions bind here too. */
  main?: { store: Store; dir: string } | undefined;
  /** Runs a declared action's `command`, and gives the end of its output. It throws if the command fails. */
  runAction?(
    command: string,
    context: { action: string; subject: string | undefined; input: string | undefined; signal: AbortSignal },
  ): Promise<string>;
  /** Runs a runbook's `tickCmd`. It throws if the command fails. A running watch gives it the whole context. */
  runTick?(
    command: string,
    wake: Wake,
    context: Partial<WakeContext> & { signal: AbortSignal; log(output: string): Promise<void> },
  ): Promise<void>;
}

export interface StoreOptions {
  store: Store;
  clock?: Clock;
}

export interface RunOptions<Deps = unknown> extends StoreOptions {
  host?: Host;
  /** Stops the watch cleanly. */
  signal?: AbortSignal;
  /** What `act` gets as `pass.deps`, in place of the runbook's own. */
  deps?: Deps;
  /** Where sinks find their secrets. Default: the process's environment. */
  env?: Environment;
  /** Handles each wake, before `act` if there is one. If it throws, the wake is retried. */
  onWake?(wake: Wake, context: WakeContext): unknown;
  /** For an agent that acts itself: a wake is told only at `endPass`, and `act` does not run. */
  ack?: boolean;
  /** Hears each line as it is journaled. What it throws goes to `onError`. */
  onEvent?(line: JournalLine): void;
  /** Hears of trouble that the watch will outlast, such as a full disk. */
  onError?(error: WatchError): void;
}

export function environmentOf({ env }: Pick<RunOptions, "env">): Environment {
  return env ?? globalThis.process?.env ?? {};
}

/** Listeners are called between a commit and what follows from it, so one that throws or rejects must not stop that. */
export function shieldListeners(options: RunOptions): RunOptions {
  const onError = (error: WatchError) => void settled(() => options.onError?.(error)).catch(() => undefined);
  return {
    ...options,
    onError,
    onEvent: (line) =>
      void settled(() => options.onEvent?.(line)).catch((thrown) =>
        onError(
          new WatchError("listener-failed", `onEvent threw at a ${line.event} line: ${messageOf(thrown)}`),
        ),
      ),
  };
}

const settled = async (call: () => unknown) => call();
