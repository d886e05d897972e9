import { execFile, execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The first release. Programs that were written for it must keep working. */
export const RELEASE = "e3bcc13";
export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

export const hasRelease =
  spawnSync("git", ["cat-file", "-e", `${RELEASE}^{commit}`], { cwd: ROOT }).status === 0;
export const NEEDS_RELEASE = `(skipped where git does not have commit ${RELEASE})`;

const git = (...args: string[]) => execFileSync("git", args, { cwd: ROOT, maxBuffer: 2 ** 28 });

export const releasedFile = (path: string) => git("show", `${RELEASE}:${path}`).toString();

/** A new folder with these parts of the release, in which `@watch/*` is today's build. */
export function unpack(...paths: string[]): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "watch-release-")));
  execFileSync("tar", ["-x", "-C", dir], { input: git("archive", RELEASE, ...paths) });
  useTodays(dir, "node_modules");
  return dir;
}

export const useTodays = (dir: string, path: string) => symlinkSync(join(ROOT, path), join(dir, path));

/** Runs the test files whose paths hold a filter. Gives the number that passed, and why each other did not. */
export async function runTests(dir: string, ...filters: string[]) {
  const test = { testTimeout: 120_000, hookTimeout: 120_000, maxWorkers: 2 };
  writeFileSync(
    join(dir, "vitest.config.mjs"),
    `export default ${JSON.stringify({ test, cacheDir: ".vite" })};`,
  );
  const report = join(dir, "report.json");
  const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--configLoader=native"];
  const args = [...vitest, "--reporter=json", `--outputFile=${report}`, ...filters];
  const crash = await new Promise((resolve) => execFile(process.execPath, args, { cwd: dir }, resolve));
  const { numPassedTests, testResults } = JSON.parse(readFileSync(report, "utf8"));
  const failed = Object.fromEntries(
    testResults.flatMap(({ name, message, assertionResults }) => [
      ...(message ? [[name, message]] : []),
      ...assertionResults
        .filter(({ status }) => status !== "passed")
        .map(({ fullName, status, failureMessages }) => [fullName, failureMessages.join("\n") || status]),
    ]),
  );
  if (crash && Object.keys(failed).length === 0) throw crash;
  return { passed: numPassedTests, failed };
}
