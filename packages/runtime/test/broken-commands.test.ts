import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wakeText } from "@watch/probe";
import { command } from "@watch/probe/node";
import { expect, onTestFinished, test, vi } from "vitest";
import { rig } from "./rig.ts";

/** A running watch on `script`, in which `cli` is a program that `polls` rewrites before it lets three polls by. */
async function watching(script) {
  const dir = mkdtempSync(join(tmpdir(), "broken-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const install = (body) => writeFileSync(join(dir, "cli"), body);
  install("true");
  const probe = command(script.replace("cli", `sh ${dir}/cli`));
  const read = vi.spyOn(probe, "read");
  const svc = await (await rig({ checks: { svc: probe } })).start();
  const finishPoll = async () => {
    await read.mock.results.at(-1).value;
    await svc.clock.advance(0);
  };
  await finishPoll();
  return {
    wakes: () => svc.wakes().map((wake) => wakeText({ ...wake, watch: "svc" })),
    async polls(body) {
      install(body);
      for (let poll = 0; poll < 3; poll++) {
        await svc.clock.advance("1m");
        await finishPoll();
      }
    },
  };
}

test("a program that starts to fail inside a pipeline wakes once, with its error", async () => {
  const svc = await watching("cli | wc -l");
  await svc.polls('echo "401: token expired (request $$)" >&2; exit 1');
  expect(svc.wakes()).toEqual([expect.stringMatching(/pipeline failed.*stderr: 401: token expired/)]);
});

test("the wake for a script that crashes has its message", async () => {
  const svc = await watching("cli");
  await svc.polls("printf 'Traceback (most recent call last):\\nKeyError: region\\n' >&2; exit 1");
  expect(svc.wakes()).toEqual([expect.stringMatching(/exit code 0 → 1.*KeyError: region/)]);
});
