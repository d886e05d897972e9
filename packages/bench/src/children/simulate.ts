import { defineWatch } from "@watch/runtime";
import { simulate, timeline } from "@watch/testing";
import * as z from "zod/mini";
import { figure } from "../figure.ts";
import { race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { days, rounds } = settings({ days: z.int(), rounds: z.int() });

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

const anHourDownEachDay = Array.from({ length: days }, (_, day) => [
  [`${day}d`, "READY"],
  [`${day}d12h`, "ERROR"],
  [`${day}d13h`, "READY"],
]).flat();

async function main(): Promise<void> {
  let seen = 0;
  const ms = await race(rounds, {
    async simulate() {
      const checks = { deploy: timeline<string>(Object.fromEntries(anHourDownEachDay)) };
      const sim = await simulate(runbook, { checks });
      await sim.advance(`${days}d`);
      seen += noticed("The runbook", sim.interventions.length, days);
    },
  });
  report({ figures: [figure(`${days} days at two-minute polls`, "ms", ms("simulate"))], noticed: seen });
}

void main();
