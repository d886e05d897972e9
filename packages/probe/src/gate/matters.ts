import { clip, type Hide, messageOf } from "@watch/core/internal";
import { hasTurned } from "./health.ts";
import { ABSENT, CANNOT_MEASURE, type ValueState } from "./state.ts";
import { differs, lastToldValue, type Step, type Track, withStateTold } from "./track.ts";

/** A check's told value and its value now. A set is judged item by item, and both then hold only that item. */
export interface ValueChange<Value = unknown> {
  from: Value;
  to: Value;
  /** The item's key, where the check is a set. */
  item?: string | undefined;
  arrived: boolean;
  left: boolean;
}

/**
 * Says whether a change is worth telling. If it throws, the change is, and its note says why.
 *
 * @example const overFivePercent: Matters<number> = ({ from, to }) => Math.abs(to - from) > 0.05 * from;
 */
// A method's parameter is bivariant, so a rule for numbers fits where the type of a reading is not known.
export type Matters<Value = unknown> = { rule(change: ValueChange<Value>): boolean }["rule"];

/** Sets aside a state that the check's rule says is no news. The told state stays, so small moves add up. */
export function weigh(step: Step, before: Track, rule: Matters | undefined, hide: Hide | undefined): Step {
  if (step.kind === "skipped" || !differs(step.track)) return step;
  const { track } = step;
  const [from, to] = [lastToldValue(track), track.state];
  // A state that was set aside has had no sighting of its own to make it due, as when the rule is edited.
  const news = before.minor && step.kind === "steady" ? { ...track, due: true } : track;
  if (!rule || !from || to?.kind !== "value" || isAlwaysNews(track, from, to))
    return { ...step, track: news };

  const item = track.inSet?.item;
  const [arrived, left] = [from.fingerprint === ABSENT, to.fingerprint === ABSENT];
  try {
    const verdict: unknown = rule({ from: shown(from, item), to: shown(to, item), item, arrived, left });
    if (verdict === true) return { ...step, track: news };
    // An async rule is reported below, and its rejection must not end the process as well.
    if (verdict instanceof Promise) verdict.catch(() => undefined);
    if (verdict !== false) throw new Error("It must give true or false, and cannot be async.");
  } catch (thrown) {
    const cause = messageOf(thrown);
    return { ...step, track: { ...news, ruleError: clip(hide?.(cause) ?? cause, 200) } };
  }
  // Whether an item is listed is always kept up, or one that left unremarked could never arrive again.
  const quiet = arrived || left ? withStateTold(track, to, track.at) : { ...track, due: false, minor: true };
  return { kind: "steady", track: quiet, dry: step.kind === "steady" && step.dry };
}

/** A rule sees only values, so it has no say in anything else that moved. */
function isAlwaysNews(track: Track, from: ValueState, to: ValueState): boolean {
  return (
    track.told === CANNOT_MEASURE ||
    hasTurned(track.health) ||
    track.outcome !== undefined ||
    from.exit !== to.exit ||
    from.status !== to.status ||
    from.hiddenFailure !== to.hiddenFailure
  );
}

function shown({ fingerprint, json, text }: ValueState, item: string | undefined): unknown {
  if (fingerprint === ABSENT) return {};
  const value: unknown = json ? JSON.parse(text) : text;
  return item === undefined ? value : { [item]: value };
}
