import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { type ReplayLine, type ReplayOptions, replay } from "./replay.ts";

const folder = mkdtempSync(join(tmpdir(), "replay-"));
afterAll(() => rmSync(folder, { recursive: true }));

const MINUTE = 60_000;
const START = Date.UTC(2026, 2, 1);
const at = (minutes: number) => new Date(START + minutes * MINUTE).toISOString().replace(".000", "");
const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function save(content: string | Buffer) {
  const file = join(folder, "deploy.log");
  writeFileSync(file, content);
  return file;
}

async function run(content: string | Buffer, options: Partial<ReplayOptions> = {}) {
  const lines: ReplayLine[] = [];
  const result = await replay(save(content), { bounds: {}, ...options }, (line) => void lines.push(line));
  return {
    lines,
    summary: result.unwrapOr(undefined),
    error: result.isErr() ? result.error.message : undefined,
  };
}

const ROWS = [`${at(0)},Café,up`, `${at(1)},api,up`, `${at(5)},Café,€ down`, `${at(5)},api,`];
const CSV = `time,site,status\n${ROWS.join("\n")}\n`;
const POLLS = [
  { at: at(0), state: { a: 1, b: '}"\\' } },
  { at: at(1), state: { b: '}"\\', a: 1 } },
  { at: at(2), error: "timeout" },
  { at: at(3), error: "timeout" },
  { at: at(4), state: null },
];

describe("a CSV trace", () => {
  test("makes a watch of each value, and gives their lines in time order", async () => {
    const { lines, summary } = await run(CSV, { by: "site" });
    expect(lines).toMatchObject([
      { event: "baseline", watch: "Café", at: at(0) },
      { event: "baseline", watch: "api", at: at(1) },
      { event: "change", id: "Café-1", attempt: 1, changes: [{ check: "Café", from: "up", to: "€ down" }] },
      { event: "change", id: "api-1", attempt: 1, changes: [{ check: "api", from: "up", to: "" }] },
    ]);
    expect(summary).toMatchObject({ polls: 4, wakes: 2, watches: 2, changes: 2, from: at(0), to: at(5) });
  });

  test.each(
    Object.entries({
      semicolons: CSV.replaceAll(",", ";"),
      tabs: CSV.replaceAll(",", "\t"),
      "a declared separator": `sep=^\n${CSV.replaceAll(",", "^")}`,
      "a BOM": `\ufeff${CSV}`,
      "UTF-16": Buffer.from(`\ufeff${CSV}`, "utf16le"),
      "unmarked big-endian UTF-16": Buffer.from(CSV, "utf16le").swap16(),
      "Windows-1252": Buffer.from(CSV.replace("€", "\x80"), "latin1"),
      CRLF: CSV.replaceAll("\n", "\r\n"),
      CR: CSV.replaceAll("\n", "\r"),
      "quoted cells": CSV.replace(/[^,\n]+/g, '"$&"'),
      "padded cells": CSV.replaceAll(",", " , "),
      "empty rows": CSV.replaceAll("\n", "\n\n,,\n"),
      titles: `[Export] "uptime\nStatus, by site\n\n${CSV}`,
      "a Markdown fence": `\`\`\`csv\n${CSV}\`\`\``,
      "a header in capitals": CSV.replace("time,site,status", "Time,SITE,Status"),
      "a repeated header": CSV.replace(at(5), `\ufefftime,site,status\n${at(5)}`),
      "epoch seconds": CSV.replace(/^2026[^,]+/gm, (time) => String(Date.parse(time) / 1000)),
      "epoch milliseconds": CSV.replace(/^2026[^,]+/gm, (time) => String(Date.parse(time))),
      "the newest row first": `time,site,status\n${ROWS.toReversed().join("\n")}`,
    }),
  )("reads the same with %s", async (_, content) => {
    expect(await run(content, { by: "site" })).toEqual(await run(CSV, { by: "site" }));
  });
});

describe("a JSON trace", () => {
  test("takes any state and failed polls, and is named after its file", async () => {
    const { lines, summary } = await run(jsonLines(POLLS));
    expect(lines).toMatchObject([
      { event: "baseline", watch: "deploy" },
      { event: "poll-failed", error: "timeout" },
      { event: "change", changes: [{ to: null, error: "timeout" }] },
      { event: "change", changes: [{ to: "null" }] },
    ]);
    expect(summary).toMatchObject({ polls: 5, wakes: 2, failedPolls: 2 });
  });

  test.each(
    Object.entries({
      "a BOM, CRLF and blank lines": `\ufeff${jsonLines(POLLS).replaceAll("\n", "\r\n\r\n")}`,
      "UTF-16": Buffer.from(`\ufeff${jsonLines(POLLS)}`, "utf16le"),
      "comments and a Markdown fence": `\`\`\`json\n// {"at": 1}\n# note\n${jsonLines(POLLS)}\`\`\``,
      "a comment after each row": jsonLines(POLLS).replaceAll("\n", " // seen\n"),
      "indented rows": POLLS.map((poll) => JSON.stringify(poll, null, 2)).join("\n"),
      "an array with a trailing comma": `[\n${jsonLines(POLLS).replaceAll("\n", ",\n")}]`,
      "one array": JSON.stringify(POLLS),
      "an indented array": JSON.stringify(POLLS, null, 2),
    }),
  )("reads the same with %s", async (_, content) => {
    expect(await run(content)).toEqual(await run(jsonLines(POLLS)));
  });

  test("takes other keys, and keeps a state that spans many chunks whole", async () => {
    const phase = 'é€😀"'.repeat(40_000);
    const { lines } = await run(jsonLines([{ t: START, phase, n: 7 }]), {
      time: "t",
      state: "phase",
      by: "n",
    });
    expect(lines).toMatchObject([{ watch: "7", at: at(0), state: phase }]);
  });
});

describe("polling", () => {
  const history = (...rows: [number, string][]) =>
    jsonLines(rows.map(([m, state]) => ({ at: at(m), state })));

  test("holds the last row at or before each poll, up to the last row's time", async () => {
    const trace = history([0, "a"], [1, "missed"], [2, "tied"], [2, "b"], [5, "c"], [8, "d"]);
    const { lines, summary } = await run(trace, { every: 2 * MINUTE });
    expect(lines.slice(1)).toMatchObject([
      { at: at(2), changes: [{ to: "b" }] },
      { at: at(6), changes: [{ to: "c" }] },
      { at: at(8), changes: [{ to: "d" }] },
    ]);
    expect(summary?.polls).toBe(5);
  });

  test.each([undefined, MINUTE])("stops polling a watch that has ended (every: %s)", async (every) => {
    const trace = history([0, "a"], [1, "a"], [2, "a"], [9, "b"]);
    const { lines, summary } = await run(trace, { every, bounds: { dryStop: 2 } });
    expect(lines.at(-1)).toMatchObject({ event: "ended", at: at(2) });
    expect(summary).toMatchObject({ polls: 3, wakes: 1 });
  });

  test("counts how long the told state was wrong", async () => {
    const { summary } = await run(history([0, "a"], [1, "b"], [2, "a"], [90, "a"]), { every: MINUTE });
    expect(summary).toMatchObject({ wakes: 2, repeats: 1, wrongHours: 0.5, longestWrongHours: 0.5 });
  });

  test("waits for a slow reader, and reports progress up to 1", async () => {
    const steps: string[] = [];
    const progress: number[] = [];
    const options = { bounds: {}, every: 10, onProgress: (done: number) => void progress.push(done) };
    await replay(save(history([0, "a"], [2, "b"])), options, async ({ event }) => {
      steps.push(event);
      for (let turn = 0; turn < 9; turn++) await setImmediate();
      steps.push("written");
    });
    expect(steps).toEqual(["baseline", "written", "change", "written"]);
    expect(progress.length).toBeGreaterThan(2);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect(progress.at(-1)).toBe(1);
  });
});

describe("refusals", () => {
  const first = jsonLines(POLLS.slice(0, 1));
  const huge = "x".repeat(17 * 1024 * 1024);
  const wide = "€".repeat(6 * 1024 * 1024);

  test.each<[string, string | Buffer, RegExp, Partial<ReplayOptions>?]>([
    ["an empty file", "", /has no rows/],
    ["a header alone", "time,state\n", /has no rows/],
    ["binary data", gzipSync(CSV), /line 1: this is binary data/],
    ["unknown columns", "Report\nwhen;phase\n1;2", /line 2: .*--time.*"when", "phase"/],
    ["a doubled column", "time,state,state\n", /two columns are called "state"/],
    ["a bad time", `Title\r\ntime,state\r\n${at(0)},"a\r\nb"\r\n\r\nsoon,c`, /line 6: "soon" is not a time/],
    ["an ambiguous date", `${CSV}01/02/2026,api,up`, /line 6: "01\/02\/2026" could be/],
    ["a short row", `${CSV}${at(9)},api`, /line 6: .* has no "status" cell/],
    ["a long row", `${CSV}${at(9)},api,down,hard`, /line 6: "hard" is past/],
    ["an open quote", `${CSV}${at(9)},api,"down\n${at(10)},api,"up"\n`, /line 6: .*not closed/],
    ["a row with no watch", `${CSV}${at(9)},,up`, /line 6: "site" is empty/, { by: "site" }],
    ["a cut JSON row", `${first}{"at":1,\n${first}`, /line 2: .* is not a whole JSON object/],
    ["a JSON row with no state", `${first}{"at":"${at(1)}"}`, /line 2: there is no "state" key/],
    ["a stray slash", `${first}/${first}`, /line 2: "\/.* is not a whole JSON object/],
    ["a deep JSON row", `${first}{"state":${"[".repeat(201)}${"]".repeat(201)}}\n`, /line 2: .*200 levels/],
    ["a cut array", `[${first},`, /line 1: the array never ends/],
    ["a huge JSON line", `${first}{"state":"${huge}"}`, /line 2: .*16 MiB/],
    ["a JSON line that is huge in bytes", `${first}{"state":"${wide}"}`, /line 2: .*16 MiB/],
    ["a CSV line that is huge in bytes", `${CSV}${at(9)},api,${wide}`, /line 6: .*16 MiB/],
    ["a huge CSV line", `${CSV}${huge}`, /line 6: .*16 MiB/],
    ["too many polls", `${CSV}2027-01-01,api,up`, /--every 1ms .* 1,000,000,000 polls/, { every: 1 }],
  ])("refuses %s before any line", async (_, content, message, options) => {
    const { lines, error } = await run(content, options);
    expect(error).toMatch(message);
    expect(error).toContain("deploy.log");
    expect(lines).toEqual([]);
  });

  test.each([
    [join(folder, "absent.csv"), "does not exist"],
    [folder, "is a folder"],
  ])("refuses a path that is not a file (%#)", async (path, cause) => {
    const result = await replay(path, { bounds: {} }, () => {});
    expect(result._unsafeUnwrapErr().message).toContain(`${path} ${cause}`);
  });
});

const uptime = fileURLToPath(new URL("../../../../../shared/traces/upptime-curc.csv", import.meta.url));

describe.skipIf(!existsSync(uptime))("three months of real uptime checks (skipped without ../shared)", () => {
  const options = { time: "time", state: "status", by: "site", every: 2 * MINUTE };
  const summarise = async (bounds: ReplayOptions["bounds"]) =>
    (await replay(uptime, { ...options, bounds }, () => {}))._unsafeUnwrap();

  test("wake 509 times in 687,435 polls", async () => {
    const summary = await summarise({});
    expect(summary).toMatchObject({ polls: 687_435, wakes: 509, changes: 543, longestWrongHours: 0.5 });
    expect(summary.wrongHours).toBeCloseTo(42.2, 1);
  });

  test("leave the told state wrong far longer without settle", async () => {
    expect((await summarise({ settle: "never" })).wrongHours).toBeCloseTo(323.1, 1);
  });
});
