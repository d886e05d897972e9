// Prints the closing line of a CI run. A skipped test counts as failed.
// Usage: tally.mjs BROKEN_STEPS EXIT_CODE:VITEST_JSON_REPORT...
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";

const [brokenSteps, ...suites] = process.argv.slice(2);
let passed = 0;
let failed = Number(brokenSteps);

for (const suite of suites) {
  const [, exitCode, report] = /^(\d+):(.*)$/.exec(suite);
  const files = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")).testResults : [];
  const tests = files.flatMap((file) => file.assertionResults);
  const unpassed = tests.filter((test) => test.status !== "passed");
  const faults = unpassed.map((test) => `${test.status}: ${test.fullName}`);

  // A failing test also fails its suite, which is not a second failure.
  const explained = unpassed.some((test) => test.status === "failed");
  if (tests.length === 0 || (exitCode !== "0" && !explained))
    faults.push(`exited ${exitCode} after ${tests.length} tests`);

  for (const line of faults) console.log(`${basename(report, ".json")}: ${line}`);
  passed += tests.length - unpassed.length;
  failed += faults.length;
}

console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
