import { classFields } from "./classes.ts";
import type { Offer } from "./draft.ts";
import type { RuleSet } from "./rules.ts";

/** Why a line may not be written, and the answer that would change that. */
export interface Objection {
  code: string;
  reason: string;
  remedy: string;
}

export type Admission =
  | { admitted: true; code: "exempt" | "needed"; reason: string; warnings: string[] }
  | ({ admitted: false } & Objection);

const refuse = (code: string, reason: string, remedy: string): Admission => ({
  admitted: false,
  code,
  reason,
  remedy,
});

/** Whether a line belongs on the ledger. The first test that fits decides, and doubt keeps a line off. */
export function admit(offer: Offer, rules: RuleSet<unknown>): Admission {
  const { lineClass, member = "yes" } = offer;

  for (const [name, guard] of Object.entries(rules.guards)) {
    const reason = guard(offer);
    if (reason) return refuse("guard", `The guard ${name} refuses it: ${reason}`, "Reword it.");
  }
  if (offer.narrative) {
    const remedy = "State only the fact that it leaves behind, with narrative: false.";
    return refuse("narrative", "It is narrative, which no successor needs in order to resume.", remedy);
  }
  if (member === "no") {
    const remedy =
      "If it is one, answer member: yes. Otherwise offer it under the class that it is, or under none.";
    return refuse("not-a-member", `It is not the ${offer.class ?? "member"} that it presents as.`, remedy);
  }
  const rejection = rejectedByClass(offer);
  if (rejection) return refuse("not-a-member", rejection, "Correct it, or offer it under another class.");

  const recognised = lineClass !== undefined && member === "yes";
  const narrative = rules.tells(
    [offer.text, offer.class === "pass" ? offer.fields.meant : ""].join("\n").trim(),
  );
  const warnings = narrative
    ? [`"${narrative}" reads as narrative. State the fact, and leave out the reasoning.`]
    : [];
  if (recognised && lineClass.exempt) {
    return {
      admitted: true,
      code: "exempt",
      reason: `A ${lineClass.name} is always kept, and only its source can retire it.`,
      warnings,
    };
  }

  const need = offer.need ?? (recognised && !narrative ? "yes" : "unsure");
  const remedy = "If a successor with no context needs it to resume, answer need: yes.";
  switch (need) {
    case "no":
      return refuse("not-needed", "No successor needs it.", remedy);
    case "unsure":
      return refuse(
        "in-doubt",
        [...warnings, "Its need is in doubt, and doubt keeps a line off."].join(" "),
        remedy,
      );
    case "yes":
      return { admitted: true, code: "needed", reason: "A successor needs it.", warnings };
  }
}

function rejectedByClass({ lineClass, key, text, fields }: Offer): string | undefined {
  if (!lineClass) return undefined;
  const checked = classFields(lineClass, fields);
  if (checked.isErr()) return checked.error.message;
  const recognised = lineClass.recognise?.({ key, text, fields: checked.value }) ?? true;
  return recognised ? undefined : `The rule set does not recognise it as a ${lineClass.name}.`;
}
