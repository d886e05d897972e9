import { streamReading, toReading } from "@watch/core";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/folder.ts";
import { log } from "../node/log.ts";
import { adviseOn } from "./advice.ts";
import { preflight } from "./preflight.ts";
import { diagnoseVolatility } from "./volatility.ts";

const at = new Date(2026, 0, 3, 12);
const adviceFor = async (value) => adviseOn(await toReading(value, { at }), false)?.message;

test.each([
  ["--feed", '<?xml version="1.0"?>\n<!-- made by hand -->\n<rss version="2.0"><channel/></rss>'],
  ["--feed", '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'],
  ["--each-key json.ID", '{"Image":"a","ID":"1"}\n{"Image":"b","ID":"2"}'],
  ["--metric", "# HELP up Whether it is.\n# TYPE up gauge\nup 1"],
  ["--metric", 'up{job="api"} 1'],
  ["--mask relative-ages", "Updated 3 minutes ago"],
  ["--mask relative-ages", { status: "Up About an hour" }],
  ["--mask relative-ages", "NAME   STATUS    AGE\napi    Running   2d3h"],
  ["--mask calendar-dates", "Prices for Saturday, January 3rd"],
  ["--mask calendar-dates", "Prices for 03/01/2026"],
])("%s is named for %j", async (cure, value) => {
  expect(await adviceFor(value)).toContain(cure);
});

test.each([
  "READY",
  "<html><main>steady</main></html>",
  "Released 3 Jan 2025",
  "at 2026-01-03T10:00:00Z",
  { a: 1 },
])("%j needs no advice", async (value) => expect(await adviceFor(value)).toBeUndefined());

test("--multiline is named for a traceback that is in pieces, and not for a whole one", () => {
  const lines = ["ERROR boom", "Traceback (most recent call last):", '  File "a.py", line 1', "KeyError: 1"];
  const advise = (items) => adviseOn(streamReading({ items, cursor: 0 }), false)?.message;
  expect(advise(lines)).toContain("--multiline");
  expect(advise([lines.join("\n")])).toBeUndefined();
});

test("an age that moves is cured by the mask that knows its later forms", async () => {
  const samples = await Promise.all(["Up 8 seconds", "Up 9 seconds"].map((text) => toReading(text)));
  expect(diagnoseVolatility(samples).cure).toEqual({ mask: "relative-ages" });
});

test("a traceback that a log already has is seen, though the watch starts at the end and matches one line of it", async () => {
  const { dir, write } = tempFolder();
  write("app.log", "ERROR boom\n\tat com.example.Main.run(Main.java:12)\nINFO on\n");
  const checks = { lines: log("app.log", { match: /ERROR/ }), events: log("app.log", { multiline: true }) };
  expect((await preflight({ checks, dir })).findings).toMatchObject([
    { check: "lines", code: "unread-format" },
  ]);
});
