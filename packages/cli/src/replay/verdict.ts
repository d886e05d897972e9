import { orThrow, WatchError } from "@watch/core";
import { formatTime, quote } from "@watch/core/internal";
import { compileCel } from "@watch/probe/patterns";
import type { Row } from "./row.ts";

const GOOD = /^\s*(up|ok|green|healthy|operational|pass(ed|ing)?|success|true|2\d\d)\s*$/i;

/** Whether a row's state is healthy. It sorts turns into outages and recoveries, and the gate never sees it. */
export type Verdict = (row: Row) => boolean;

export const looksHealthy: Verdict = ({ text }) => GOOD.test(text);

/** Throws a `WatchError` at once if the expression is wrong, and later for a state that it cannot judge. */
export function celVerdict(source: string): Verdict {
  const expression = orThrow(compileCel(source));
  return ({ text, at }) => {
    const verdict = expression.evaluate({ text });
    if (verdict.isOk() && typeof verdict.value === "boolean") return verdict.value;
    const cause = verdict.isErr()
      ? verdict.error.message
      : `It must give true or false, as text == "up" does.`;
    throw new WatchError(
      "expression-failed",
      `--healthy cannot judge ${quote(text)} at ${formatTime(at)}. ${cause}`,
    );
  };
}
