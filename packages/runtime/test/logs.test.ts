import { wakeText } from "@watch/probe";
import { log } from "@watch/probe/node";
import { expect, test } from "vitest";
import { tempFolder } from "../../probe/test/folder.ts";
import { started } from "./rig.ts";

/** A running watch of real files. `next` lets one poll happen, and gives the text of the wakes since the last. */
async function watching(path, options, files) {
  const folder = tempFolder();
  for (const name of files) folder.write(name, "old\n");
  const probe = log(path, options);
  let reading: unknown;
  const read = (context) => {
    reading = probe.read({ ...context, dir: folder.dir });
    return reading;
  };
  const svc = await started({ checks: { svc: { ...probe, read } } });
  /** The virtual clock does not wait for files. */
  const polled = async () => {
    await reading;
    await svc.clock.advance(0);
  };
  await polled();
  let told = 0;
  const next = async () => {
    await svc.clock.advance("1m");
    await polled();
    const wakes = svc.wakes().slice(told);
    told += wakes.length;
    return wakes;
  };
  return { ...folder, next };
}

test("two FATAL lines late among 150 alike are both in the wake, and the rest are counted", async () => {
  const { append, next } = await watching("app.log", {}, ["app.log"]);
  const lines = Array.from({ length: 150 }, (_, n) => `ERROR request ${n} timed out`);
  lines.splice(140, 0, "FATAL disk is full", "FATAL giving up");
  append("app.log", `${lines.join("\n")}\n`);
  expect((await next()).map((wake) => wakeText(wake))).toEqual([
    expect.stringContaining("+ FATAL disk is full | + FATAL giving up | + ERROR request 0 timed out (×150)"),
  ]);
});

test.each([
  ["Traceback (most recent call last):\n", '  File "a.py", line 1\nKeyError: 7\n', "KeyError: 7"],
  [
    "ERROR failed\na.b.Wrapped: x\n",
    "Caused by: a.b.Refused: y\n\t... 3 more\n",
    "Caused by: a.b.Refused: y",
  ],
])("a trace that a poll interrupts is one item, and the wake has its cause", async (start, end, cause) => {
  const options = { match: /^Traceback|^ERROR/, multiline: true };
  const { append, next } = await watching("app.log", options, ["app.log"]);
  append("app.log", start);
  expect(await next()).toEqual([]);
  append("app.log", `${end}INFO on we go\n`);
  const [wake] = await next();
  expect(wake.changes[0].added).toEqual([(start + end).trim()]);
  expect(wakeText(wake)).toContain(cause);
});

test("long traces that differ only in their last line are not folded into one", async () => {
  const { append, next } = await watching("app.log", { multiline: true }, ["app.log"]);
  const trace = (cause) => `Traceback (most recent call last):\n${"  frame\n".repeat(200)}${cause}\n`;
  append("app.log", `${["KeyError", "KeyError", "KeyError", "MemoryError"].map(trace).join("")}INFO\n`);
  expect(wakeText((await next())[0])).toMatch(/MemoryError.*KeyError \(×3\)/);
});

test.each([[["logs/app-1.log"]], [[]]])(
  "tomorrow's log is followed from its start, with %j there before",
  async (files) => {
    const { write, next } = await watching("logs/app-*.log", {}, files);
    write("logs/app-2.log", "first\n");
    const added = (await next()).flatMap(({ changes }) => changes[0].added);
    expect(added).toEqual(["logs/app-2.log: first"]);
  },
);
