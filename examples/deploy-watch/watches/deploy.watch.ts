import { consoleSink } from "@watch/ping/sinks";
import { http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import * as z from "zod";

const Deploy = z.object({ state: z.enum(["BUILDING", "ERROR", "READY"]) });

export default defineWatch({
  name: "deploy",
  every: process.env.DEPLOY_EVERY ?? "2m",
  checks: { deploy: http({ env: "DEPLOY_URL" }, { select: (body) => Deploy.parse(body).state }) },
  sinks: [consoleSink()],
  act(pass) {
    const { deploy } = pass.board;
    if (deploy.measured && deploy.value === "ERROR") {
      pass.ping({ key: "failed", ask: "The deploy is failing. Take over?", evidence: [deploy] });
    }
  },
});
