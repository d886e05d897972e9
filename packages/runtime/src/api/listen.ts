import type { WatchError } from "@watch/core";
import { onAbort, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { listen } from "../engine/replies.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions, shieldListeners } from "../ports/options.ts";

export interface ListenOptions extends Pick<RunOptions, "store" | "env" | "clock" | "onError"> {
  signal: AbortSignal;
}

/**
 * Stores the answers that come through these runbooks' sinks, until the signal aborts. It runs no watch, so it is
 * for watches that `tick` runs: the next tick acts on what was stored. A sink that lacks its secret fails it at once.
 *
 * @example orThrow(await listenForAnswers([deploy], { store, signal }));
 */
export function listenForAnswers(
  runbooks: readonly Runbook[],
  options: ListenOptions,
): Promise<Result<void, WatchError>> {
  return toResult(async () => {
    const { signal } = options;
    const sinks = runbooks.flatMap(({ sinks }) => sinks).filter(({ answerChannel }) => answerChannel);
    for (const sink of sinks) sink.check?.(environmentOf(options));
    listen(sinks, shieldListeners(options), signal);
    if (!signal.aborted) await new Promise<void>((resolve) => onAbort(signal, resolve));
  });
}
