import { WatchError } from "../error.ts";
import type { Objection } from "./admission.ts";
import type { DraftBasics } from "./draft.ts";

/** A line that was not written. It comes back whole, so that nothing is lost. */
export class Refusal extends WatchError {
  /** The answer, or the change, that would let it in. */
  readonly remedy: string;

  constructor(
    { code, reason, remedy }: Objection,
    readonly line: DraftBasics,
    /** `"plan"`, `"memory"`, a destination of the rule set, or `"dropped"`. */
    readonly destination: string,
  ) {
    super(code, `${reason} ${remedy}`.trim());
    this.remedy = remedy;
  }
}
