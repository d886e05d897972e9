import { readFileSync, writeFileSync } from "node:fs";
import { defineWatch } from "@watch/runtime";

export const runbookWith = (send) =>
  defineWatch({
    sinks: [{ name: "chat", send }],
    name: "deploy",
    every: { trigger: "poll" },
    checks: { deploy: () => readFileSync("state", "utf8") },
    standing: [{ class: "prohibition", key: "no-purge", text: "Do not purge.", forbids: ["purge"] }],
    async act(pass) {
      const { deploy } = pass.board;
      for (const { option } of pass.answers)
        pass.record({ class: "trap", key: "answered", text: `The operator said ${option}.` });
      if (deploy.value !== "ERROR") return pass.resolve("failed");
      await pass.intervene({ action: "purge" }, () => writeFileSync("purged", ""));
      const { outcome } = await pass.intervene({ action: "rollback", limit: 1, per: "6h" }, () =>
        writeFileSync("rolled-back", ""),
      );
      if (outcome !== "done")
        pass.ping({ key: "failed", ask: "Take over?", options: ["yes", "no"], evidence: [deploy] });
    },
  });
