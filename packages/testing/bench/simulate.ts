/** Thirty simulated days at two-minute polls. Build, then run it with `npx jiti packages/testing/bench/simulate.ts`. */
import { defineWatch } from "@watch/runtime";
import { simulate, timeline } from "@watch/testing";

const DAYS = 30;

const runbook = defineWatch({
  name: "deploy",
  every: "2m",
  checks: { deploy: (): string => "READY" },
  async act(pass) {
    const { deploy } = pass.board;
    if (deploy.measured && deploy.value === "READY") return pass.resolve("failed");
    const { outcome } = await pass.intervene({ action: "rollback", limit: 1, per: "6h" }, () => undefined);
    if (outcome !== "done") pass.ping({ key: "failed", ask: "Take over?", evidence: [deploy] });
  },
});

const anHourDownEachDay = Array.from({ length: DAYS }, (_, day) => [
  [`${day}d`, "READY"],
  [`${day}d12h`, "ERROR"],
  [`${day}d13h`, "READY"],
]).flat();

for (const run of ["cold", "warm", "warm"]) {
  const start = performance.now();
  const sim = await simulate(runbook, {
    checks: { deploy: timeline<string>(Object.fromEntries(anHourDownEachDay)) },
  });
  await sim.advance(`${DAYS}d`);
  const ms = Math.round(performance.now() - start);
  const { polls, wakes } = await sim.status();
  console.log(`${run}: ${DAYS} days, ${polls} polls, ${wakes} wakes, ${sim.pings.length} pings in ${ms} ms`);
}
