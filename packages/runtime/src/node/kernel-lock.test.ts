import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { lock } from "./kernel-lock.ts";

test("a file system that gives no locks is an error that names the fix", () => {
  const dir = mkdtempSync(join(tmpdir(), "watch-lock-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const native = createRequire(import.meta.url)("fs-native-extensions");
  const refusing = vi.spyOn(native, "tryLock").mockImplementation(() => {
    throw Object.assign(new Error("operation not supported"), { code: "ENOTSUP" });
  });
  onTestFinished(() => refusing.mockRestore());
  expect(() => lock(join(dir, "lock"))).toThrow(/not supported.*local disk/);
});
