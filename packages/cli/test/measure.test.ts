import { expect, test } from "vitest";
import { project } from "./project.ts";

const NOW = "2026-03-10T12:00:00Z";
const rowsAt = (at) => [
  ...[..."ABCAD"].flatMap((grade, id) => [
    {
      type: "ask",
      id,
      agent: "echo",
      edge: "chat",
      askedAt: at - 40_000,
      repliedAt: at,
      world: id < 4 ? "north" : "south",
    },
    { type: "verdict", ask: id, grade },
  ]),
  { type: "spend", ask: 0, agent: "echo", model: "small", usd: 0.1, at },
  { type: "spend", ask: 4, agent: "echo", model: "large", usd: 5.2, at },
];
const ROWS = rowsAt(Date.parse(NOW));
const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function withFile(contents) {
  const { write, ctl } = project();
  write("rows.jsonl", contents);
  return (...args) => ctl("measure", "--evidence", "rows.jsonl", "--now", NOW, ...args);
}

test("a file reads the same however it was saved", async () => {
  const saved = [
    lines(ROWS),
    `\ufeff${lines(ROWS.toReversed()).replaceAll("\n", "\r\n\r\n")}`,
    JSON.stringify(
      ROWS.map((row) => ({ ...row, grade: row.grade?.toLowerCase() })),
      null,
      2,
    ),
  ];
  const [clean, ...others] = await Promise.all(
    saved.map(async (text) => (await withFile(text)("--by", "ask")).stdout),
  );
  expect(clean).toContain("trust: 0.8000 — 4 of 5 graded replies passed\n");
  expect(others).toEqual([clean, clean]);
});

test("an empty file is all unknown, and nothing is red", async () => {
  const { code, lines } = await withFile("")("--json", "--threshold", "trust < 1");
  const [card] = lines();
  expect(
    [card.trust, card.recall, card.efficiency, card.experience, card.cost].map(({ value }) => value),
  ).toEqual(Array(5).fill(null));
  expect([code, card.thresholds[0].state]).toEqual([0, "unknown"]);
});

test("the first twenty wrong rows are reported by line, and nothing is measured", async () => {
  const torn = '{"type":"thumb"\n{"type":"thu\nnonsense\n{type}\n';
  const rest = [{ ...ROWS[0], world: "south" }, ...Array(20).fill({ ...ROWS.at(-1), usd: -1 })];
  const { code, stdout, stderr } = await withFile(`${lines([ROWS[0]])}${torn}${lines(rest)}`)();
  expect([code, stdout]).toEqual([2, ""]);
  expect([...stderr.matchAll(/line (\d+):/g)].map(([, line]) => Number(line))).toEqual(
    Array.from({ length: 20 }, (_, index) => index + 2),
  );
  expect(stderr).toMatch(/25 wrong rows.*in the world "north" too.*usd: must be an amount.*and 5 more/s);
});

test("by world gives each world's five and the roll-up, and --world gives one alone", async () => {
  const measure = withFile(lines(ROWS));
  expect((await measure("--by", "world", "--json")).lines()[0]).toMatchObject({
    trust: { value: 0.8 },
    worlds: { north: { trust: { value: 1 } }, south: { trust: { value: 0 } } },
    spend: {
      total: "5.3",
      items: [
        { name: "south", usd: "5.2" },
        { name: "north", usd: "0.1" },
      ],
    },
  });
  const { stdout } = await measure("--world", "north", "--latency", "echo:chat=40s", "--prometheus");
  expect(stdout).toContain('watch_measurement_ratio{world="north",measurement="efficiency"} 1\n');
});

test("a red threshold exits 1", async () => {
  const { code, stdout } = await withFile(lines(ROWS))(
    "--threshold",
    "usd_today > 5",
    "--threshold",
    "trust<0.5",
  );
  expect(stdout).toContain("RED: usd_today > 5 (it is 5.3)\ngreen: trust < 0.5 (it is 0.8)");
  expect(code).toBe(1);
});

test.each([
  [["--threshold", "trsut < 1"], "There is no metric"],
  [["--world", "west"], '"north", "south"'],
  [["--latency", "echo=5s"], "echo:chat=10s"],
  [["bot"], "either a watch's name"],
  [["--up"], "--thumb ID"],
])("%j is wrong usage", async (args, fix) => {
  expect(await withFile(lines(ROWS))(...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(fix),
  });
});

test("a watch takes a file's rows, all or none, and its threshold turns red on them", async () => {
  const { ctl, json, write, read } = project();
  const armed = await json(
    "arm",
    "bot",
    "--threshold",
    "graded=trust < 1",
    "--threshold",
    "dear=usd_total > 9",
    "--max-spend",
    "50",
  );
  expect(armed).toMatchObject({ armed: true, findings: [] });
  expect(JSON.parse(read("watches/bot.watch.json"))).toMatchObject({ maxSpend: "50" });
  write("good.jsonl", lines(rowsAt(Date.now())));
  write("bad.jsonl", `${read("good.jsonl")}{}`);
  expect((await ctl("measure", "bot", "--add", "bad.jsonl")).code).toBe(2);
  expect(await json("measure", "bot", "--add", "good.jsonl")).toEqual({ added: 12 });
  expect((await ctl("measure", "bot", "--thumb", "4", "--down")).code).toBe(0);
  expect((await ctl("measure", "bot", "--thumb", "nothing", "--up")).code).not.toBe(0);
  await ctl("run", "bot", "--once");
  write("watches/bot.watch.json", "never loaded");
  expect(await json("measure", "bot", "--by", "model")).toMatchObject({
    trust: { value: 0.8 },
    experience: { value: 0 },
    watches: { graded: "red", dear: "green" },
    spend: { total: "5.3" },
  });
});

test("a JSON runbook's threshold reads its metric from a check", async () => {
  const { ctl, write } = project();
  const runbook = (slow) => JSON.stringify({ thresholds: { slow }, latency: { bot: { event: "5m" } } });
  write("p95", "1010\n");
  write("watches/bot.watch.json", runbook({ when: "p95 > 1000", hold: "1m", metric: { file: "p95" } }));
  expect((await ctl("run", "bot", "--once")).stderr).toContain('The threshold "slow": unknown key "hold"');
  write("watches/bot.watch.json", runbook({ when: "p95 > 1000", clear: 900, metric: { file: "p95" } }));
  await ctl("run", "bot", "--once");
  expect((await ctl("measure", "bot")).stdout).toContain("watches: 0 green · 1 red · 0 rested");
});

test("a thumb on a ping is on the pass that sent it", async () => {
  const { ctl, json, write } = project();
  write(
    "watches/bot.watch.mjs",
    `import { consoleSink } from "@watch/ping/sinks";
    import { defineWatch } from "@watch/runtime";
    const evidence = [{ subject: "build", value: "late", source: "ci" }];
    export default defineWatch({
      name: "bot",
      checks: { build: () => "late" },
      sinks: [consoleSink()],
      act: (pass) => void pass.ping({ key: "late", report: "The build is late.", evidence }),
    });`,
  );
  const [wake] = (await ctl("run", "bot", "--once", "--json")).lines();
  const [ping] = (await json("status", "bot")).watches[0].openPings;
  expect(await json("measure", "bot", "--thumb", ping.id, "--up")).toMatchObject({ ask: wake.id });
  expect(await json("measure", "bot")).toMatchObject({ experience: { value: 1 }, recall: { value: 1 } });
});
