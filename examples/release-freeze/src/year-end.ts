import { createLedger, orThrow, record } from "@watch/core";
import { rules } from "./rules.ts";

/** A ledger with one freeze. A misspelt class, a missing field or an unknown environment would not compile. */
export const { ledger: yearEnd } = orThrow(
  record(
    createLedger("release", rules),
    {
      class: "freeze",
      key: "year-end",
      text: "Do not deploy to production over the year's end.",
      source: "release-manager",
      fields: { environment: "production", contact: "#releases" },
    },
    Date.now(),
    rules,
  ),
);
