import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { compare, type ReplayLine, type ReplayOptions, replay } from "./replay.ts";
import { parseSetting, usualSettings } from "./settings.ts";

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

describe("a comparison", () => {
  // A blip, and then an outage that backoff holds for half an hour.
  const turns = (good, bad) =>
    `time,state\n${[0, 100, 102, 110, 200, 300].map((minute, n) => `${at(minute)},${n % 2 && n < 5 ? bad : good}`).join("\n")}`;
  const compared = (content, options = {}, settings = usualSettings({})) =>
    compare(save(content), { every: MINUTE, ...options }, settings);
  const late = (minutes) => ({ count: 1, meanLateMinutes: minutes, maxLateMinutes: minutes });

  test("gives each setting's wakes, and how late the lasting turns were told", async () => {
    const [none, backoff, , learned] = (await compared(turns("up", "down")))._unsafeUnwrap();
    expect(none).toMatchObject({ setting: "no gate", wakes: 4, wrongHours: 0, outages: late(0) });
    expect(backoff).toMatchObject({ setting: "backoff", wakes: 4, outages: late(30), recoveries: late(0) });
    expect(learned).toMatchObject({
      setting: "wake-cost=10m",
      wakes: 4,
      outages: late(2),
      recoveries: late(0),
    });
  });

  test("takes the user's own settings, and their word for what is healthy", async () => {
    const settings = [parseSetting("confirm = 5m, --budget 3", {})];
    const [judged] = (await compared(turns("1", "9"), { healthy: "json < 5" }, settings))._unsafeUnwrap();
    expect(judged).toMatchObject({
      setting: "confirm=5m,budget=3",
      wakes: 2,
      outages: late(5),
      recoveries: late(5),
    });
    const [unjudged] = (await compared(turns("1", "9"), {}, settings))._unsafeUnwrap();
    expect(unjudged?.outages).toEqual({ count: 0, meanLateMinutes: null, maxLateMinutes: null });
  });

  test("refuses a verdict that is not yes or no", async () => {
    const result = await compared(turns("up", "down"), { healthy: "text" });
    expect(result._unsafeUnwrapErr().message).toMatch(/--healthy cannot judge "up" at .* true or false/);
  });

  test.each(["speed=2", "wake-cost=soon", "settle", ""])("refuses the setting %j", (text) => {
    expect(() => parseSetting(text, {})).toThrow(/--try .* Write it like/);
  });
});

describe("a journal", () => {
  const line = (minute, event, rest) => ({ event, wake: false, watch: "shop", at: at(minute), ...rest });
  const change = (minute, moved) =>
    line(minute, "change", {
      wake: true,
      id: "shop-1",
      changes: [{ check: "api", added: [], removed: [], ...moved }],
    });
  const JOURNAL = [
    line(0, "armed", {}),
    line(0, "baseline", { check: "api", state: "fine" }),
    change(100, { from: "fine", to: null, error: "timeout", healthy: false }),
    line(170, "repeat", { check: "api", state: "fine" }),
    change(200, { from: "fine", to: "fine", healthy: true }),
    line(300, "pass", { quiet: true }),
  ];

  test("gives back the states that were suppressed, with the watch's own verdicts", async () => {
    const { lines, summary } = await run(jsonLines(JOURNAL), { bounds: { wakeCost: "10m" } });
    expect(lines.filter(({ wake }) => wake).map((wake) => wake.at)).toEqual([at(100), at(170)]);
    expect(summary).toMatchObject({ polls: 301, outages: { count: 1 }, recoveries: { count: 1 } });
  });

  test("that has lost its baseline starts from the first wake's old state", async () => {
    const { summary } = await run(jsonLines(JOURNAL.toSpliced(1, 1)));
    expect(summary).toEqual((await run(jsonLines(JOURNAL))).summary);
  });

  test("is read past a torn line, with a warning", async () => {
    const warnings: string[] = [];
    const torn = `{"event":"rep\n${jsonLines(JOURNAL)}`;
    const { summary } = await run(torn, { onWarning: (message) => void warnings.push(message) });
    expect(summary).toMatchObject({ changes: 2 });
    expect(warnings).toEqual([expect.stringContaining("line 1")]);
  });

  test("with no state is refused", async () => {
    expect((await run(jsonLines(JOURNAL.slice(0, 1)))).error).toMatch(/has journaled no state yet/);
  });
});

const uptime = fileURLToPath(new URL("../../../../../shared/traces/upptime-curc.csv", import.meta.url));

describe.skipIf(!existsSync(uptime))("real histories (skipped without ../shared)", () => {
  const options = { time: "time", state: "status", by: "site", every: 2 * MINUTE };
  const summarise = async (bounds: ReplayOptions["bounds"]) =>
    (await replay(uptime, { ...options, bounds }, () => {}))._unsafeUnwrap();

  test("wake 509 times in 687,435 polls", async () => {
    const summary = await summarise({});
    expect(summary).toMatchObject({ polls: 687_435, wakes: 509, changes: 543, longestWrongHours: 0.5 });
    expect(summary.wrongHours).toBeCloseTo(42.2, 1);
  });

  test("wake at most 1,560 times with learned waits, and tell recoveries within a minute", async () => {
    const total = { wakes: 0, wrongHours: 0, recoveries: 0, late: 0 };
    for (const name of ["upptime-curc", "upptime-toro", "nab-thresholds"]) {
      const file = join(uptime, `../${name}.csv`);
      const result = await replay(file, { ...options, bounds: { wakeCost: "10m" } }, () => {});
      const { wakes, wrongHours, recoveries } = result._unsafeUnwrap();
      total.wakes += wakes;
      total.wrongHours += wrongHours;
      total.recoveries += recoveries.count;
      total.late += recoveries.count * Number(recoveries.meanLateMinutes);
    }
    expect(total.wakes).toBeLessThanOrEqual(1_560);
    expect(total.wrongHours).toBeLessThanOrEqual(195);
    expect(total.late / total.recoveries).toBeLessThan(1);
  }, 120_000);

  test("leave the told state wrong far longer without settle", async () => {
    expect((await summarise({ settle: "never" })).wrongHours).toBeCloseTo(323.1, 1);
  });
});

test("no poll is added where a wait ends between two rows", async () => {
  const rows = [
    [0, "up"],
    [1, "down"],
    [60, "down"],
  ].map(([minute, state]) => ({ at: at(Number(minute)), state }));
  const { lines, summary } = await run(jsonLines(rows), { bounds: { confirm: "1m" } });
  expect(lines.filter(({ event }) => event === "change")).toMatchObject([{ at: at(60) }]);
  expect(summary).toMatchObject({ polls: 3 });
});
