import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { commandAgent } from "./host.ts";
import { playByHand } from "./manual.ts";
import { play, type Result, report } from "./play.ts";
import { type Scenario, scenarios } from "./scenarios.ts";

const PLUGIN = fileURLToPath(new URL("../../../plugin", import.meta.url));
const PLUGINS = new Map([
  ["with", [PLUGIN]],
  ["without", [undefined]],
  ["both", [PLUGIN, undefined]],
]);

function scenarioNamed(name: string): Scenario {
  const found = scenarios.find((one) => one.name === name);
  if (found) return found;
  throw new Error(
    `There is no scenario "${name}". Choose from: ${scenarios.map((one) => one.name).join(", ")}.`,
  );
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      agent: { type: "string" },
      manual: { type: "string" },
      only: { type: "string" },
      plugin: { type: "string", default: "both" },
      interval: { type: "string", default: "5" },
      patience: { type: "string", default: "60" },
      timeout: { type: "string", default: "600" },
      json: { type: "boolean" },
    },
  });
  const milliseconds = (flag: "interval" | "patience" | "timeout") => {
    const seconds = Number(values[flag]);
    if (seconds > 0 && seconds <= 86_400) return Math.ceil(seconds * 1000);
    throw new Error(`--${flag} takes a number of seconds, above 0 and up to 86400.`);
  };
  const plugins = PLUGINS.get(values.plugin);
  if (!plugins) throw new Error("--plugin takes with, without or both.");
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stopping.abort());
  const shared = { interval: milliseconds("interval"), signal: stopping.signal };

  const results: Result[] = [];
  if (values.manual && !values.agent) {
    results.push(await playByHand(scenarioNamed(values.manual), { ...shared, plugin: plugins[0] }));
  } else if (values.agent && !values.manual) {
    const agent = commandAgent(values.agent, milliseconds("timeout"));
    const patience = milliseconds("patience");
    for (const scenario of values.only?.split(",").map(scenarioNamed) ?? scenarios) {
      for (const plugin of plugins) {
        if (stopping.signal.aborted) break;
        console.error(`Playing ${scenario.name} ${plugin ? "with" : "without"} the plugin.`);
        results.push(await play(scenario, { ...shared, agent, patience, plugin }));
      }
    }
  } else {
    throw new Error("Give either --agent 'COMMAND' or --manual SCENARIO. See docs/guides/evals.md.");
  }
  console.log(values.json ? JSON.stringify(results) : report(results));
  process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
}

await main().catch((thrown) => {
  console.error(thrown instanceof Error ? thrown.message : thrown);
  process.exitCode = 2;
});
