import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { quote } from "../text.ts";
import { type LineClass, otherClass } from "./classes.ts";
import type { Offer } from "./draft.ts";
import type { RuleSet } from "./rules.ts";
import { kindNamed, kindNames } from "./rules.ts";

export interface Placement {
  lineClass: LineClass;
  reason: string;
}

/**
 * Where an admitted line goes. Doubt falls to the kind whose misfiling is cheaper: a wrong
 * situational line costs a probe, but a prohibition filed there stops binding.
 */
export function forkKind(offer: Offer, { replaced }: RuleSet<unknown>): Result<Placement, WatchError> {
  const { lineClass, member = "yes" } = offer;
  if (lineClass?.exempt && member === "unsure") {
    return ok({
      lineClass,
      reason: `It may be a ${lineClass.name}, which no probe reproduces, so it stands as one.`,
    });
  }
  if (lineClass && member === "yes") {
    return ok({
      lineClass,
      reason: `A ${lineClass.name} line is ${lineClass.kindName ?? lineClass.kind.replace("record", "a pass record")}.`,
    });
  }

  const name = offer.kind ?? replaced?.fork(offer) ?? "situational";
  const found = kindNamed(name, replaced);
  if (!found)
    return fail("bad-line", `${quote(String(name))} is not a kind. Use one of: ${kindNames(replaced)}.`);
  const reason = offer.kind ? `It was stated to be ${name}.` : `Its kind is in doubt, so it is ${name}.`;
  return ok({ lineClass: otherClass(found.kind, found.kindName), reason });
}
