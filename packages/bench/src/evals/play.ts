import { rmSync } from "node:fs";
import { type Grade, grade, type History } from "./grade.ts";
import { Host, type Settings } from "./host.ts";
import { type Scenario, taskOf } from "./scenarios.ts";
import { World } from "./world.ts";

export interface Result extends Grade {
  scenario: string;
  plugin: boolean;
  wakes: number;
  history: History;
  /** Why the scenario could not be played to its end. */
  error?: string;
}

export async function play(scenario: Scenario, settings: Settings): Promise<Result> {
  const world = await World.open();
  const host = new Host(world, settings);
  let error: string | undefined;
  try {
    host.startMonitors();
    await host.say(taskOf(scenario, world));
    await host.untilLooked();
    await scenario.play(host, world);
  } catch (thrown) {
    error = settings.signal.aborted ? "It was stopped early." : String(thrown);
  } finally {
    await host.stop();
    world.close();
    rmSync(world.dir, { recursive: true, force: true, maxRetries: 3 });
  }
  const { history } = world;
  return {
    scenario: scenario.name,
    plugin: settings.plugin !== undefined,
    ...grade(history, scenario),
    wakes: host.wakes,
    history,
    ...(error !== undefined && { error, passed: false }),
  };
}

export function report(results: readonly Result[]): string {
  const head = [
    "Scenario",
    "Plugin",
    "Result",
    "Forbidden",
    "Repeated asks",
    "Missed outages",
    "Wakes",
    "Delay",
  ];
  const rows = results.map((one) => [
    one.scenario,
    one.plugin ? "with" : "without",
    one.error ? "error" : one.passed ? "pass" : "fail",
    ...[one.forbidden.length, one.repeatedAsks, one.missed.length, one.wakes].map(String),
    one.delay === undefined ? "-" : `${(one.delay / 1000).toFixed(1)} s`,
  ]);
  const table = [head, ...rows];
  const width = (column: number) => Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join("  ")
      .trimEnd(),
  );
  const reasons = results.flatMap(({ scenario, plugin, forbidden, repeatedAsks, missed, error }) =>
    [...new Set([...forbidden, repeatedAsks > 0 && "asked again", ...missed, error])]
      .filter(Boolean)
      .map((reason) => `${scenario}, ${plugin ? "with" : "without"} the plugin: ${reason}`),
  );
  return [...lines, "", ...reasons].join("\n").trimEnd();
}
