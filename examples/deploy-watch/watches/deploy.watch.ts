import { consoleSink } from "@watch/ping/sinks";
import { http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import * as z from "zod";

const Deploy = z.object({ state: z.enum(["BUILDING", "ERROR", "READY"]) });
const Migration = z.object({ running: z.boolean() });

const ci = process.env.CI_URL ?? "http://127.0.0.1:8080";

export default defineWatch({
  name: "deploy",
  every: process.env.DEPLOY_EVERY ?? "2m",
  bounds: { settle: process.env.DEPLOY_SETTLE ?? "30m" },
  checks: { deploy: http(`${ci}/deploy`, { select: (body) => Deploy.parse(body).state }) },
  conditions: { migrating: http(`${ci}/migration`, { select: (body) => Migration.parse(body).running }) },
  standing: [
    {
      class: "prohibition",
      key: "no-rollback",
      text: "Do not roll back while a migration runs.",
      while: "migrating",
      forbids: ["rollback"],
    },
  ],
  sinks: [consoleSink()],
  deps: () => ({
    async rollBack(signal: AbortSignal) {
      const reply = await fetch(`${ci}/rollback`, { method: "POST", signal });
      if (!reply.ok) throw new Error(`The rollback was answered with ${reply.status}.`);
    },
  }),
  async act(pass) {
    const { deploy } = pass.board;
    if (!deploy.measured) {
      pass.ping({ key: "blind", report: "Cannot read the deploy.", evidence: [deploy] });
    } else if (deploy.value === "ERROR") {
      const { outcome } = await pass.intervene(
        { action: "rollback", limit: 1, per: "6h" },
        pass.deps.rollBack,
      );
      if (outcome !== "done")
        pass.ping({ key: "failed", ask: "The deploy is failing. Take over?", evidence: [deploy] });
    } else {
      pass.resolve("blind", "failed");
    }
  },
});
