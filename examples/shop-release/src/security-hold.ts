import { defineRules } from "@watch/core";
import { defineSkill } from "@watch/runtime";
import * as z from "zod";

const embargo = (anything: object) =>
  /CVE-\d/i.test(JSON.stringify(anything)) ? "it names a vulnerability. Cite the ticket." : undefined;

/** Lets the security team stop every deploy, and keeps the names of vulnerabilities out of the ledger and the pings. */
export default defineSkill({
  name: "security-hold",
  params: z.object({ tracker: z.string() }),
  skill: ({ tracker }, name) =>
    defineSkill({
      name,
      procedure: `Speak of a vulnerability only by its ${tracker} ticket.`,
      rules: defineRules({
        classes: {
          hold: {
            kind: "standing",
            exempt: true,
            fields: z.object({ ticket: z.string().startsWith(`${tracker}-`) }),
            forbids: () => ["deploy"],
          },
        },
        guards: { embargo },
      }),
      pings: { guards: { embargo } },
    }),
});
