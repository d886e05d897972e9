import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Consumer } from "./consumer.ts";
import { run } from "./programs.ts";
import { STRICT } from "./type-check.ts";

/** Runs `init` in a package of its own, inside one that has the SDK installed. */
export async function expectInit(app: Consumer, type: string) {
  const dir = join(app.dir, `init-${type}`);
  mkdirSync(dir);
  app.write(`init-${type}/package.json`, JSON.stringify({ type }));
  app.write(
    `init-${type}/tsconfig.json`,
    JSON.stringify({ compilerOptions: { ...STRICT, module: "node16" } }),
  );

  const written = await run(dir, join(app.dir, "node_modules/.bin/watchctl"), "init", "api", "--json");
  expect(await run(dir, "bash", "-c", JSON.parse(written).testCommand)).toMatch(/\bpass 2\b/);
  expect(await app.run("node_modules/.bin/tsc", "--project", dir, "--listFiles")).toContain("api.watch.ts");
}
