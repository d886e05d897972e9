import { forbiddenBy, orThrow, record, renderLedger, retire, wakePrompt } from "@watch/core";
import { simulate } from "@watch/testing";
import release from "./release.watch.ts";
import { deployOf, rules } from "./rules.ts";
import { yearEnd } from "./year-end.ts";

const now = Date.now();
const fields = { version: "v3", ticket: "SEC-12" };
const { ledger } = orThrow(
  record(yearEnd, { class: "hold", key: "audit", text: "Do not ship v3.", fields }, now, rules),
);

console.log(
  `# A bare ledger, with a line from each rule set\n${wakePrompt(ledger, { path: "ledger.md" })}\n`,
);
for (const deploy of [deployOf("v2", "staging"), deployOf("v2", "production"), deployOf("v3", "staging")])
  console.log(`${deploy.subject}: ${forbiddenBy(ledger, deploy)?.text ?? "Go ahead."}`);

const lifted = retire(ledger, "year-end", { by: "agent" }, now, rules);
if (lifted.isErr()) console.log(`\n# An agent tries to lift the freeze\n${lifted.error.message}`);

const sim = await simulate(release, {
  ledger: renderLedger(yearEnd),
  checks: { release: { candidate: "v2", live: "v1" } },
  interventions: { deploy: (): void => sim.set({ release: { candidate: "v2", live: "v2" } }) },
});
await sim.advance("45m");
await sim.retire("year-end", { by: "release-manager" });
await sim.advance("30m");
console.log(`\n# A runbook, simulated. The freeze is lifted after 45 minutes\n${sim.transcript}`);
