import { defineRules } from "@watch/core";
import { file } from "@watch/probe/node";
import { defineSkill } from "@watch/runtime";
import * as z from "zod";

const Release = z.object({ candidate: z.string(), live: z.string() });
const environments = ["staging", "production"] as const;
const EMAIL = /\w@[\w-]+\.[a-z]{2}/i;

/** Ships the candidate in `release.json` to production, with the operator's yes and never during a freeze. */
export default defineSkill({
  name: "release-freeze",
  procedure:
    "Deploy only through the deploy action. If a freeze refuses it, tell the freeze's contact, and wait.",
  rules: defineRules({
    classes: {
      // Exempt, because no probe could find a freeze again. Only whoever called it can lift it.
      freeze: {
        kind: "standing",
        exempt: true,
        fields: z.object({ environment: z.enum(environments), contact: z.string() }),
        forbids: ({ fields }) => [`deploy ${fields.environment}`],
      },
    },
  }),
  standing: [
    { class: "prohibition", key: "no-force-push", text: "Never force-push.", commands: ["git push --force"] },
    {
      class: "prohibition",
      key: "keep-tags",
      text: "Never delete a tag.",
      commands: ["git tag -d", "git tag --delete"],
    },
  ],
  checks: { release: file("release.json", { select: (json) => Release.parse(json) }) },
  actions: {
    deploy: {
      description: "Ships the candidate.",
      command: './deploy.sh "$1"',
      subjects: environments,
      approval: true,
      limit: 2,
      per: "6h",
    },
  },
  bounds: { wakeCost: "10m", budget: 6 },
  pings: {
    guards: {
      noEmail: (message) =>
        EMAIL.test(JSON.stringify(message))
          ? "it holds an email address. Name a channel instead."
          : undefined,
    },
  },
  async act(pass) {
    const { release } = pass.board;
    if (!release.measured)
      return pass.ping({ key: "blind", report: "The release cannot be read.", evidence: [release] });
    pass.resolve("blind");
    if (release.value.candidate === release.value.live) return pass.resolve("waiting");

    const result = await pass.intervene({ action: "deploy", subject: "production" });
    if (result.outcome === "done") return;
    // The operator has the ask already, and the answer wakes this watch.
    if (result.outcome === "refused" && result.code === "awaiting-approval") return;

    const by = result.outcome === "refused" ? result.by : result.outcome;
    const waiting = { key: "waiting", report: `The release is not live: ${by}.`, evidence: [release] };
    const freeze = pass.lines("freeze").find(({ key }) => key === by);
    if (!freeze) return pass.ping(waiting);
    // A guard may refuse the contact, and the operator must still hear that the release is held.
    return pass
      .ping({ ...waiting, report: `A freeze holds the release. Ask ${freeze.fields.contact}.` })
      .orElse(() => pass.ping(waiting));
  },
});
