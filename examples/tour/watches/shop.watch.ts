import { consoleSink } from "@watch/ping/sinks";
import { command, http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";

export default defineWatch({
  name: "shop",
  every: "200ms",
  bounds: { confirm: "2s" }, // A change must last this long to count.
  checks: { site: http({ env: "SHOP_URL" }, { healthy: (_, { status }) => status === 200 }) },
  actions: {
    restart: { description: "Restart the shop.", command: "./restart.sh", limit: 2, per: "1h" },
    rollback: { description: "Go back one release.", command: "./rollback.sh", approval: true },
  },
  conditions: { backup: command("test -e backup.lock") },
  standing: [
    {
      class: "prohibition",
      key: "let-backup-finish",
      text: "Never restart during a backup.",
      while: "backup",
      forbids: ["restart"],
    },
  ],
  sinks: [consoleSink()],
  async act(pass) {
    if (pass.board.site.healthy) return;
    const { outcome } = await pass.intervene({ action: "restart" });
    if (outcome !== "done") await pass.intervene({ action: "rollback" });
  },
});
