import { spawnSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/folder.ts";
import { follower } from "../../test/follower.ts";

async function follow(options = {}) {
  const folder = tempFolder();
  folder.write("app.log", "");
  const next = follower(folder.dir, "app.log", { multiline: true, ...options });
  await next();
  const add = async (text, more = {}) => {
    folder.append("app.log", text);
    return (await next(more)).items;
  };
  return { ...folder, add };
}

const python = (error) =>
  `Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\n    ^^^\n${error}`;
const TRACES = {
  Python: python("KeyboardInterrupt"),
  "Python's logging": `2026-01-01 12:00:00 ERROR failed\n${python("db.Refused: no\nDETAIL: key 7 exists")}`,
  "chained Python": [
    python("KeyError: 'a'"),
    "During handling of the above exception, another exception occurred:",
    python("ValueError: b"),
    "The above exception was the direct cause of the following exception:",
    python("app.Failed: c"),
  ].join("\n\n"),
  Java: 'Exception in thread "main" java.lang.IllegalStateException: a\n\tat A.b(A.java:1)\nCaused by: java.io.IOException: b\n\tat C.d(C.java:2)\n\t... 3 more',
  "Java's logging": "12:00:00.1 ERROR failed\norg.db.Refused: a\nsecond line\n\tat A.b(A.java:1)",
  Node: "Error: a\n    at f (/a.js:1:1) {\n  code: 'E',\n  [cause]: Error: b\n      at g (/a.js:2:1)\n}",
  Go: "panic: nil map\n[signal SIGSEGV: segmentation violation]\n\ngoroutine 1 [running]:\nmain.(*T).f(0x0, {0x1, 0x2})\n\t/a.go:5 +0x1d\ncreated by main.main in goroutine 1\n\t/a.go:9 +0x2\nexit status 2",
};

test.each(Object.entries(TRACES))("a trace of %s is one item, however it is written", async (_, trace) => {
  const lines = ["INFO before", trace, trace, "2026-01-01 INFO after"];
  const text = `${lines.join("\n")}\n`;
  const whole = await follow();
  expect([...(await whole.add(text)), ...(await whole.add(""))]).toEqual(lines);

  const slow = await follow();
  const seen = [];
  for (const piece of [...text.match(/.{1,20}/gs), ""]) seen.push(...(await slow.add(piece)));
  expect(seen).toEqual(lines);
});

test("what Node prints of an uncaught error is one item", async () => {
  const { add, at, write } = await follow({ match: /Error/ });
  write("a.js", 'throw new Error("boom");');
  const crash = spawnSync(process.execPath, [at("a.js")], { encoding: "utf8" }).stderr;
  expect(await add(`up\n${crash}up\n`)).toEqual([crash.trim()]);
});

test("a pattern says which lines start an event, and any line may match", async () => {
  const { add } = await follow({ multiline: /^\d/g, match: /^cause/ });
  expect(await add("1 a\nb\n2 c\ncause\n\n3 d\n")).toEqual(["2 c\ncause"]);
});

test("a huge event keeps its first and last lines", async () => {
  const { add } = await follow({ match: /^Traceback/ });
  const [item, ...rest] = await add(`${python(`${"  frame\n".repeat(100_000)}RecursionError`)}\nnext\n`);
  expect(rest).toEqual([]);
  expect(item).toMatch(/^Traceback.*\n… \[\d+ lines left out\]\n.*\nRecursionError$/s);
  expect(item.length).toBeLessThan(66_000);
});

test("an event that never stops growing is given after five minutes", async () => {
  const { add } = await follow();
  const clock = virtualClock(0);
  expect(await add("ERROR\n", { clock })).toEqual([]);
  await clock.advance("4m");
  expect(await add(" a\n", { clock })).toEqual([]);
  await clock.advance("1m");
  expect(await add(" b\n", { clock })).toEqual(["ERROR\n a\n b"]);
});

test("the last event of a file that has been left alone does not wait for another poll", async () => {
  const { add, append, at } = await follow();
  append("app.log", "ERROR\n a\n");
  utimesSync(at("app.log"), 1, 1);
  expect(await add("")).toEqual(["ERROR\n a"]);
});

test("an event that waits is not lost to a rotation", async () => {
  const { add, append, move } = await follow();
  await add("ERROR\n");
  append("app.log", " a\n");
  move("app.log", "app.log.1");
  expect(await add("next\n")).toEqual(["ERROR\n a"]);
});
