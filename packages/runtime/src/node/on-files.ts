import type { WatchError } from "@watch/core";
import type { Result } from "neverthrow";
import type { RunOptions } from "../keeper.ts";
import type { Runbook } from "../runbook.ts";
import { type RunningWatch, startWatch as start } from "../start-watch.ts";
import { fileStore } from "./file-store.ts";
import { projectDir } from "./project-dir.ts";

function onFiles<Options extends Partial<RunOptions>>(options: Options): Options & RunOptions {
  const dir = options.dir ?? projectDir();
  return { ...options, dir, store: options.store ?? fileStore(dir) };
}

/** `startWatch`, with the project's folder and its file store as the defaults. */
export function startWatch(
  runbook: Runbook,
  options: Partial<RunOptions> = {},
): Promise<Result<RunningWatch, WatchError>> {
  return start(runbook, onFiles(options));
}
