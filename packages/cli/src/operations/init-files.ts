/** The runbook that `init` writes. A watch's name has no character that needs quoting, in TypeScript or in a shell. */
export const runbookText = (name: string) => `import { consoleSink } from "@watch/ping/sinks";
import { command } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";

// Two files stand in for a real service, so that this runs as it is.
// \`touch ${name}.down\` breaks the service, and \`touch ${name}.maintenance\` forbids restarting it.
export default defineWatch({
  name: "${name}",
  description: "Keep ${name} up.",
  every: "30s",

  // What to read. For a URL, use http(url, { healthy: (_, { status }) => status === 200 }).
  checks: {
    service: command("if test -e ${name}.down; then echo down; else echo up; fi", {
      // Any other exit code means that the check could not be read.
      expect: 0,
      // While this is false you are told, once, and again when it recovers.
      healthy: (state) => state === "up",
      ping: true,
    }),
  },

  // One wake is worth this much delay, so a check that flaps is soon waited out.
  bounds: { wakeCost: "10m" },

  // All that the watch may do, and how often.
  actions: {
    restart: { description: "Restart the service.", command: "rm -f ${name}.down", limit: 2, per: "1h" },
  },

  // What it must not do, and when.
  conditions: { maintenance: command("test -e ${name}.maintenance") },
  standing: [
    {
      class: "prohibition",
      key: "maintenance",
      text: "Do not restart during maintenance.",
      while: "maintenance",
      forbids: ["restart"],
    },
  ],

  // Where you are told. There are also slack, discord, telegram, ntfy and webhook.
  sinks: [consoleSink()],

  // Runs when there is news.
  async act(pass) {
    const { service } = pass.board;
    if (service.measured && !service.healthy) await pass.intervene({ action: "restart" });
  },
});
`;

/** Its test. It is an ES module in JavaScript, which Node 20 runs with no loader in any kind of project. */
export const testText = (name: string) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { orThrow } from "@watch/core";
import { loadRunbook } from "@watch/runtime/node";
import { simulate } from "@watch/testing";

const runbook = orThrow(await loadRunbook(fileURLToPath(new URL("${name}.watch.ts", import.meta.url))));

// \`simulate\` runs the runbook on a virtual clock. The test gives the readings, and no command really runs.
test("restarts a service that is down, but only twice in an hour", async () => {
  const sim = await simulate(runbook, { checks: { service: "up" }, conditions: { maintenance: false } });
  sim.set({ service: "down" });
  await sim.advance("30m");
  assert.equal(sim.interventions.length, 2);
  assert.equal(sim.refusals[0]?.by, "limit");
});

test("does not restart during maintenance, and tells you once", async () => {
  const sim = await simulate(runbook, { checks: { service: "up" }, conditions: { maintenance: true } });
  sim.set({ service: "down" });
  await sim.advance("30m");
  assert.equal(sim.interventions.length, 0);
  assert.equal(sim.refusals[0]?.by, "maintenance");
  assert.equal(sim.pings.length, 1);
});
`;
