import { orThrow, systemClock, WatchError } from "@watch/core";
import { onAbort, SECOND, toResult, toWatchError } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { runbookFor, type Template } from "../runbook/template.ts";
import { BOOKKEEPING, INSTANCE } from "../store/names.ts";
import type { RunOptions } from "./run.ts";
import { type RunningWatch, startWatch } from "./start-watch.ts";

const LOOK_EVERY = 2 * SECOND;

export interface RunningInstances {
  /** Settles once it has been stopped. */
  readonly done: Promise<void>;
  /** The instances that are running now, by the name of their watch. */
  readonly watches: ReadonlyMap<string, RunningWatch>;
  stop(): Promise<void>;
}

/** Runs every instance of a template in this process, and takes up each that is added within a few seconds. */
export function startInstances(
  template: Template,
  options: RunOptions,
): Promise<Result<RunningInstances, WatchError>> {
  const { store, clock = systemClock, onError } = options;
  const watches = new Map<string, RunningWatch>();
  /** Those that would not start, each as it was stored then. One is tried again once that changes, as when it is armed. */
  const passedOver = new Map<string, string>();
  const stopping = new AbortController();

  const start = async (name: string) => {
    const [book, params] = await Promise.all([store.load(name, BOOKKEEPING), store.load(name, INSTANCE)]);
    const stamp = `${book?.version} ${params?.version}`;
    if (!book || !params || passedOver.get(name) === stamp) return;
    const failed = ({ code, message }: WatchError) =>
      onError?.(new WatchError(code, message.includes(name) ? message : `${name}: ${message}`));
    const started = await toResult(async () => {
      const runbook = await runbookFor(name, [template], store);
      return (
        runbook &&
        orThrow(await startWatch(runbook, { ...options, signal: stopping.signal, onError: failed }))
      );
    });
    if (started.isErr()) {
      const { code } = started.error;
      if (code !== "owned" && code !== "store-failed") passedOver.set(name, stamp);
      if (!["owned", "disarmed", "ended", "stopped"].includes(code)) failed(started.error);
    } else if (started.value) {
      watches.set(name, started.value);
      void started.value.done.then((ending) => {
        watches.delete(name);
        if (ending.event === "failed") failed(ending.error);
      });
    }
  };
  const look = async () => {
    for (const name of await store.list()) {
      if (name.startsWith(`${template.name}.`) && !watches.has(name) && !stopping.signal.aborted)
        await start(name);
    }
  };
  const pause = () =>
    new Promise<void>((resolve) => {
      const resume = () => {
        cancel();
        unlisten();
        resolve();
      };
      const cancel = clock.after(LOOK_EVERY, resume);
      const unlisten = onAbort(stopping.signal, resume);
    });
  const keepLooking = async () => {
    while (!stopping.signal.aborted)
      await pause()
        .then(look)
        .catch((thrown) => onError?.(toWatchError(thrown)));
    await Promise.all([...watches.values()].map(({ done }) => done));
  };

  return toResult(async () => {
    const unlisten = onAbort(options.signal, () => stopping.abort());
    if (options.signal?.aborted) stopping.abort();
    await look();
    const done = keepLooking().finally(unlisten);
    const stop = () => {
      stopping.abort();
      return done;
    };
    return { done, watches, stop };
  });
}
