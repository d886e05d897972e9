import { fromFunction } from "@watch/probe";
import { defineWatch, memoryStore, startWatch, tick } from "@watch/runtime";
import { expect, onTestFinished, test, vi } from "vitest";

test("where WebAssembly cannot load, a watch refuses to start, names the cure and stores nothing", async () => {
  const runbook = defineWatch({ name: "deploy", checks: { deploy: fromFunction(() => "READY") } });
  const store = memoryStore();
  vi.stubGlobal("WebAssembly", undefined);
  onTestFinished(() => void vi.unstubAllGlobals());

  for (const start of [startWatch, tick])
    expect((await start(runbook, { store }))._unsafeUnwrapErr()).toMatchObject({
      code: "no-webassembly",
      message: expect.stringContaining('"workerd" export condition'),
    });
  expect(await store.list()).toEqual([]);

  vi.unstubAllGlobals();
  expect((await tick(runbook, { store })).isOk()).toBe(true);
});
