import { defineRules } from "@watch/core";
import * as z from "zod";

/** A deploy, as both rule sets name it. */
export const deployOf = (version: string, environment: string) => ({
  action: "deploy",
  subject: `${environment}/${version}`,
});

/** The security team's rules, which could come from a package of their own. */
export const security = defineRules({
  classes: {
    hold: {
      kind: "standing",
      exempt: true,
      fields: z.object({ version: z.string(), ticket: z.string().regex(/^SEC-\d+$/) }),
      forbids: ({ fields }) => [`deploy */${fields.version}`],
    },
  },
  guards: {
    embargo: (line) =>
      /CVE-\d/i.test(JSON.stringify(line)) ? "it names a vulnerability. Cite the ticket." : undefined,
  },
});

export const rules = defineRules({
  extends: [security],
  classes: {
    freeze: {
      kind: "standing",
      exempt: true,
      fields: z.object({ environment: z.enum(["staging", "production"]), contact: z.string() }),
      forbids: ({ fields }) => [`deploy ${fields.environment}/*`],
    },
  },
});
