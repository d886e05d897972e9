import { type Duration, WatchError } from "@watch/core";
import { type Every, type UntilOptions, type Verdict, until as waitUntil } from "@watch/probe";
import { celPredicate } from "@watch/probe/patterns";
import { type JsonCheck, probeFromJson } from "@watch/runtime/node/internal";
import type { Project } from "./project.ts";
import { redactProbe } from "./redact-probe.ts";

export interface UntilInput {
  check: JsonCheck;
  /** In CEL. */
  holds: string;
  every?: Every | undefined;
  deadline?: Duration | undefined;
  maxPolls?: number | undefined;
  tolerate?: number | undefined;
  oscillation?: boolean | undefined;
}

/** Polls until a predicate holds, and gives one verdict. A predicate that does not parse is `blocked`. */
export async function until(
  { dir }: Project,
  { check, holds, ...options }: UntilInput,
  live: Pick<UntilOptions<unknown>, "signal" | "onPoll"> = {},
): Promise<Verdict> {
  if (options.deadline === undefined && options.maxPolls === undefined)
    throw new WatchError("usage", "A wait needs a bound. Add --deadline D or --max-polls N.");
  const probe = redactProbe(await probeFromJson(check), check);
  const predicate = celPredicate(holds);
  if (predicate.isErr())
    return { verdict: "blocked", cause: "predicate", reason: predicate.error.message, polls: 0, state: null };
  return waitUntil(probe, { ...options, ...live, holds: predicate.value, dir });
}
