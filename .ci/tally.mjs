// Prints the closing line of a CI run from vitest's JSON report. A skipped test counts as failed.
import { existsSync, readFileSync } from "node:fs";

const [report, brokenSteps] = process.argv.slice(2);
const files = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")).testResults : [];
const tests = files.flatMap((file) => file.assertionResults);
const unpassed = tests.filter((test) => test.status !== "passed");
for (const test of unpassed) console.log(`${test.status}: ${test.fullName}`);

// A failing test also fails its step, which is not a second failure.
const counted = unpassed.some((test) => test.status === "failed") ? 1 : 0;
const failed = unpassed.length + Number(brokenSteps) - counted;
console.log(`${tests.length - unpassed.length} passed, ${failed} failed`);
process.exitCode = failed > 0 || tests.length === 0 ? 1 : 0;
