import type { WatchError } from "@watch/core";
import type { Result } from "neverthrow";
import { type HandlerOptions, watchHandler as handler } from "../api/handler.ts";
import { type ListenOptions, listenForAnswers as listen } from "../api/listen.ts";
import { type RunningWatch, type StartOptions, startWatch as start } from "../api/start.ts";
import { type Ticked, type TickOptions, tick as tickOnce } from "../api/tick.ts";
import type { Checks } from "../model/board.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Host, RunOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { actionRunner, tickRunner } from "./bash.ts";
import { readCitedFile } from "./cited-file.ts";
import { fileStore } from "./file-store.ts";
import { mainCheckout, projectDir } from "./project-dir.ts";

/** A host whose commands start in `dir`, and whose cited documents lie inside it. */
export function nodeHost(dir: string = projectDir()): Host {
  const main = mainCheckout(dir);
  return {
    dir,
    main: main === undefined ? undefined : { dir: main, store: fileStore(main) },
    readDocument: (path) => readCitedFile(dir, path).text,
    runAction: actionRunner(dir),
    runTick: tickRunner(dir),
  };
}

/** `dir` is the project: by default the git top level, else the current folder. */
type InProject<Options> = Omit<Options, "store"> & { store?: Store; dir?: string };

function defaults({
  dir = projectDir(),
  store = fileStore(dir),
  host = nodeHost(dir),
}: InProject<RunOptions>) {
  return { store, host };
}

/** `startWatch`, with the project's file store and folder as the defaults. */
export function startWatch<Deps>(
  runbook: Runbook<Checks, string, Deps>,
  options: InProject<StartOptions<NoInfer<Deps>>> = {},
): Promise<Result<RunningWatch, WatchError>> {
  return start(runbook, { ...options, ...defaults(options) });
}

/** `tick`, with the project's file store and folder as the defaults. */
export function tick<Deps>(
  runbook: Runbook<Checks, string, Deps>,
  options: InProject<TickOptions<NoInfer<Deps>>> = {},
): Promise<Result<Ticked, WatchError>> {
  return tickOnce(runbook, { ...options, ...defaults(options) });
}

/** `watchHandler`, with the project's file store as the default. */
export function watchHandler(
  options: InProject<HandlerOptions> = {},
): (request: Request) => Promise<Response> {
  return handler({ ...options, ...defaults(options) });
}

/** `listenForAnswers`, with the project's file store as the default. */
export function listenForAnswers(
  runbooks: readonly Runbook[],
  options: InProject<ListenOptions>,
): Promise<Result<void, WatchError>> {
  return listen(runbooks, { ...options, ...defaults(options) });
}
