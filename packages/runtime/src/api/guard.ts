import { orThrow, type Verdict, type WatchError } from "@watch/core";
import { clip, hideCredentials } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { editWatch } from "../engine/watch.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";

/**
 * Judges a shell command or a host's tool against one watch, and runs nothing. It measures the conditions
 * that matter, and journals any verdict but `allow`.
 *
 * @example const { decision, reason } = orThrow(await guardCall(deploy, { command: "rm -rf data" }, { store, host }));
 */
export function guardCall(
  runbook: Runbook,
  call: { command?: string | undefined; tool?: string | undefined; cwd?: string | undefined },
  options: RunOptions,
): Promise<Result<Verdict, WatchError>> {
  return editWatch(runbook, options, async ({ writer, guard }) => {
    const { command, tool, cwd } = call;
    const verdict = orThrow(await guard.judge({ command, tool, cwd }));
    const what = clip(hideCredentials(command ?? tool ?? ""), 300);
    if (verdict.decision !== "allow")
      await writer.note([{ event: "refused", what, code: verdict.code, reason: verdict.reason }]);
    return verdict;
  });
}
