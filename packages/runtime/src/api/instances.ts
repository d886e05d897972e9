import { orThrow, systemClock, WatchError } from "@watch/core";
import { onAbort, SECOND, stableJson, toResult, toWatchError } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { readVersioned, revise } from "../engine/documents.ts";
import { pause } from "../engine/scheduler.ts";
import { BOOKKEEPING, INSTANCE } from "../model/names.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Template } from "../model/template.ts";
import type { RunOptions, StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { armWatch } from "./arming.ts";
import { type RunningWatch, startWatch } from "./start.ts";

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
  const keepLooking = async () => {
    while (!stopping.signal.aborted)
      await pause(clock, LOOK_EVERY, stopping.signal)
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

const FORMAT = 1;

const instanceSchema = z.object({ format: z.literal(FORMAT), params: z.unknown() });

/** Stores an instance's parameters, and arms it. They are kept as JSON, so they must hold no secret. `disarmWatch` removes it. */
export function addInstance<Params>(
  template: Template<Params>,
  id: string,
  params: NoInfer<Params>,
  options: StoreOptions,
): Promise<Result<string, WatchError>> {
  return toResult(async () => {
    const text = orThrow(stableJson({ format: FORMAT, params }));
    const runbook = template.instance(id, JSON.parse(text).params);
    const { store } = options;
    await revise({ store, watch: runbook.name }, async () => {
      const old = await store.load(runbook.name, INSTANCE);
      return { result: undefined, writes: [{ document: INSTANCE, text, version: old?.version }] };
    });
    orThrow(await armWatch(runbook, options));
    return runbook.name;
  });
}

/** The runbook of a watch, or `undefined` if none of these defines it. */
export async function runbookFor(
  watch: string,
  known: readonly (Runbook | Template)[],
  store: Store,
): Promise<Runbook | undefined> {
  const plain = known.find((one): one is Runbook => !("instance" in one) && one.name === watch);
  const template = known.find(
    (one): one is Template => "instance" in one && watch.startsWith(`${one.name}.`),
  );
  if (plain || !template) return plain;

  const stored = await store.load(watch, INSTANCE);
  if (!stored)
    throw new WatchError(
      "unknown-watch",
      `${watch} has no parameters. Add it as an instance of ${template.name}.`,
    );
  const where = store.locate?.(watch, INSTANCE) ?? `${INSTANCE} of ${watch}`;
  const { params } = readVersioned(
    stored.text,
    { schema: instanceSchema, format: FORMAT, where },
    "Repair it, or add the instance again.",
  );
  return template.instance(watch.slice(template.name.length + 1), params);
}
