import { expect, onTestFinished, test } from "vitest";
import { hasPostgres, startPostgres } from "../../fleet/test/servers.ts";
import { project } from "./project.ts";

test.skipIf(!hasPostgres)(
  "the guard reads the database that WATCH_STORE names (needs Postgres)",
  async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const p = project({ WATCH_STORE: "postgres:DB", DB: postgres.url });
    const standing = [
      { class: "prohibition", key: "keep-data", text: "Keep the data.", commands: ["rm data"] },
    ];
    p.write(
      "watches/db.watch.mjs",
      `import { defineWatch } from "@watch/runtime";
export default defineWatch({ name: "db", checks: { db: () => "up" }, standing: ${JSON.stringify(standing)} });`,
    );
    await p.ctl("arm", "db");
    const hook = async (command) => {
      const running = p.start("guard", "--hook");
      running.child.stdin.end(JSON.stringify({ cwd: p.dir, tool_name: "Bash", tool_input: { command } }));
      expect(await running.exited).toBe(0);
      return running.stdout;
    };
    expect(await hook("rm -rf data")).toMatch(/"deny".*keep-data/);
    expect(await hook("make")).toBe("");
    expect((await p.ctl("ledger", "show", "db")).stdout).toContain("keep-data");
  },
);
