import { type Duration, type Measured, type Reading, WatchError } from "@watch/core";
import { hideIn, secretHider } from "@watch/core/internal";
import { type Every, type UntilOptions, type Verdict, until as waitUntil } from "@watch/probe";
import { celPredicate } from "@watch/probe/patterns";
import { type JsonCheck, probeFromJson } from "@watch/runtime/node/internal";
import { decidingLine } from "./deciding-line.ts";
import type { Project } from "./project.ts";
import { redactProbe } from "./redact-probe.ts";

export interface UntilInput {
  check: JsonCheck;
  /** In CEL. */
  holds: string;
  /** In CEL: a finish line that is a failure. */
  fails?: string | undefined;
  every?: Every | undefined;
  deadline?: Duration | undefined;
  maxPolls?: number | undefined;
  tolerate?: number | undefined;
  oscillation?: boolean | undefined;
}

/** `line` is the line of the state that reached a finish line, where one did so alone. */
export type UntilResult = Verdict & { line?: string };

/** Polls until a predicate holds, and gives one verdict. A predicate that does not parse is `blocked`. */
export async function until(
  { dir }: Project,
  { check, holds, fails, ...options }: UntilInput,
  live: Pick<UntilOptions<unknown>, "signal" | "onPoll"> = {},
): Promise<UntilResult> {
  if (options.deadline === undefined && options.maxPolls === undefined)
    throw new WatchError("usage", "A wait needs a bound. Add --deadline D or --max-polls N.");
  const probe = redactProbe(await probeFromJson(check), check);
  const parsed = celPredicate(holds).andThen((holds) =>
    celPredicate(fails ?? "false").map((fails) => ({ holds, fails })),
  );
  if (parsed.isErr())
    return { verdict: "blocked", cause: "predicate", reason: parsed.error.message, polls: 0, state: null };

  const predicates = parsed.value;
  let lastTwo: Measured[] = [];
  const onPoll = (reading: Reading, polls: number) => {
    if (reading.measured) lastTwo = [reading, ...lastTwo.slice(0, 1)];
    live.onPoll?.(reading, polls);
  };
  const verdict = await waitUntil(probe, { ...options, ...live, ...predicates, onPoll, dir });
  const { cause } = verdict;
  const [sample, previous] = lastTwo;
  const line =
    sample && (cause === "holds" || cause === "fails")
      ? decidingLine(sample.text, (text) => predicates[cause]({ ...sample, text }, previous))
      : undefined;
  return hideIn(line === undefined ? verdict : { ...verdict, line }, secretHider(), ["verdict", "cause"]);
}
