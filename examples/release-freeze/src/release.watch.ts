import { defineWatch } from "@watch/runtime";
import * as z from "zod";
import { deployOf, rules } from "./rules.ts";

const Release = z.object({ candidate: z.string(), live: z.string() });
const ci = "https://ci.example.com";

async function deploy(version: string, signal: AbortSignal) {
  const reply = await fetch(`${ci}/deploy`, { method: "POST", body: version, signal });
  if (!reply.ok) throw new Error(`The deploy was answered with ${reply.status}.`);
}

/** Deploys the candidate to production, as soon as no line of the ledger forbids it. */
export default defineWatch({
  name: "release",
  rules,
  bounds: { wakeCost: "10m" },
  checks: {
    release: async ({ signal }) => Release.parse(await (await fetch(`${ci}/release`, { signal })).json()),
  },
  async act(pass) {
    const { release } = pass.board;
    if (!release.measured)
      return pass.ping({ key: "blind", report: "Cannot read the release.", evidence: [release] });
    pass.resolve("blind");
    const { candidate, live } = release.value;
    if (candidate === live) return pass.resolve("waiting");

    const result = await pass.intervene(
      { ...deployOf(candidate, "production"), limit: 1, per: "6h" },
      (signal) => deploy(candidate, signal),
    );
    if (result.outcome === "done") return;
    const by = result.outcome === "refused" ? result.by : result.outcome;
    const freeze = pass.lines("freeze").find(({ key }) => key === by);
    const report = freeze
      ? `A freeze holds the release. Ask ${freeze.fields.contact}.`
      : `The release is not live: ${by}.`;
    pass.ping({ key: "waiting", report, evidence: [release] });
    // Lifting a freeze changes no check, so nothing else would wake this watch.
    pass.followUp("30m");
  },
});
