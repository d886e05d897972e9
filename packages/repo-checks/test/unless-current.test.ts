import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { unlessCurrent } from "../build/unless-current.ts";

/** A folder that has been built once, by copying `a.in` to `a.out`. */
async function built() {
  const root = mkdtempSync(join(tmpdir(), "build-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (file) => join(root, file);
  const build = vi.fn(async () => cpSync(at("a.in"), at("a.out")));
  const run = () => unlessCurrent({ name: "copy", inputs: ["*.in"], outputs: ["*.out"], build, root });
  writeFileSync(at("a.in"), "first");
  await run();
  return { at, build, run };
}

test.each([
  ["nothing changes", 1, () => {}],
  ["an input is saved unchanged", 1, (at) => writeFileSync(at("a.in"), "first")],
  ["an input is edited", 2, (at) => writeFileSync(at("a.in"), "other")],
  ["an input is added", 2, (at) => writeFileSync(at("b.in"), "")],
  ["an output is edited", 2, (at) => writeFileSync(at("a.out"), "other")],
  ["an output is deleted", 2, (at) => rmSync(at("a.out"))],
])("when %s, the builds come to %i", async (_, builds, change) => {
  const { at, build, run } = await built();
  change(at);
  await run();
  expect(build).toHaveBeenCalledTimes(builds);
});

test("a build that failed is tried again", async () => {
  const { at, build, run } = await built();
  writeFileSync(at("a.in"), "second");
  build.mockRejectedValueOnce(new Error("broken"));
  await expect(run()).rejects.toThrow("broken");
  await run();
  expect(readFileSync(at("a.out"), "utf8")).toBe("second");
});

test("an edit made during a build causes another", async () => {
  const { at, build, run } = await built();
  writeFileSync(at("a.in"), "second");
  build.mockImplementationOnce(async () => writeFileSync(at("a.in"), "third"));
  await run();
  await run();
  expect(readFileSync(at("a.out"), "utf8")).toBe("third");
});
