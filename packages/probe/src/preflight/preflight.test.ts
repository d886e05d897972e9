import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { streamReading, toReading } from "@watch/core";
import { afterAll, expect, test } from "vitest";
import { command } from "../node/command.ts";
import { briefOwner, renderBrief } from "./brief.ts";
import { cronFormOf, cronPreflight } from "./cron.ts";
import { gatherCronFacts } from "./node-facts.ts";
import { preflight } from "./preflight.ts";
import { diagnoseVolatility } from "./volatility.ts";

const dir = mkdtempSync(join(tmpdir(), "preflight-"));
afterAll(() => rmSync(dir, { recursive: true }));

const diagnose = async (...values: unknown[]) =>
  diagnoseVolatility(
    (await Promise.all(values.map((value) => toReading(value)))).filter((one) => one.measured),
  );

test("blocks real probes that lie, and warns of doubtful ones", async () => {
  const scripts = {
    epoch: "date +%s",
    date: "date",
    pid: "echo $$",
    counter: "echo >>n; wc -l <n",
    shuffled: "printf '%s\\n' a b c d | sort -R",
    missing: "missing-tool | sort",
    head: "seq 1 200000 | head -1",
    empty: "true",
    filter: "echo done | grep done",
    wide: "echo done | grep -E 'done|failed'",
  };
  const checks = Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, command(script)]));
  const stream = { source: "log", timeout: 1000, read: async () => streamReading({ items: [], cursor: 0 }) };
  const { findings, readings } = await preflight({
    checks: { ...checks, stream },
    dir,
    others: { old: ["true"] },
  });
  expect(
    findings.map(({ check, level, code, cure }) => [check, level, code, Boolean(cure)].join(" ")),
  ).toEqual([
    ...["epoch", "date", "pid", "counter", "shuffled"].map((check) => `${check} block volatile true`),
    "missing block probe-failed false",
    "empty warn empty-output false",
    "empty warn duplicate-probe false",
    "filter warn success-only false",
  ]);
  expect(readings.head).toMatchObject({ value: "1" });
});

test("warns of an interval that is short, and shorter than the probe", async () => {
  const { findings } = await preflight({ checks: { slow: command("sleep 0.2; echo up") }, every: 100 });
  expect(findings.map(({ code }) => code)).toEqual(["slow-probe", "short-interval"]);
});

test.each([
  ["failed: 0\nserved: 9", "failed: 0\nserved: 10", String.raw`--mask 'served: +\d+(?:\.\d+)?'`],
  ["3 jobs, it's '7'", "3 jobs, it's '8'", String.raw`--mask 's +'\''\d+(?:\.\d+)?'`],
  ["a\nb", "b\na", "--sort"],
  ["a n=1\nb", "b\na n=2", String.raw`--sort --mask 'n=\d+(?:\.\d+)?'`],
  [{ note: "n=1" }, { note: "n=2" }, String.raw`--mask 'n=\d+(?:\.\d+)?'`],
  [{ at: 1 }, { at: 2 }, "--select."],
  ["BUILDING", "READY", "--select."],
])("%j then %j ends with %s", async (before, after, flag) => {
  expect((await diagnose(before, after))?.message.slice(-flag.length)).toBe(flag);
});

test("says when a mask would leave nothing", async () => {
  expect((await diagnose("1767323045", "1767323046"))?.message).toMatch(
    /a time: "1767323045" → .*leaves nothing/,
  );
  expect((await diagnose("up 12ms", "up 9ms"))?.message).not.toContain("leaves nothing");
});

test("only an interval that divides the hour or the day has a cron form", () => {
  expect([0.5, 1, 5, 7, 60, 90, 360, 1440].map((minutes) => cronFormOf(minutes * 60_000))).toEqual([
    undefined,
    "* * * * *",
    "*/5 * * * *",
    undefined,
    "0 * * * *",
    undefined,
    "0 */6 * * *",
    "0 0 * * *",
  ]);
});

test("finds each fault of a host's scheduler", async () => {
  const home = join(dir, "home");
  mkdirSync(join(home, ".claude/skills/ship"), { recursive: true });
  writeFileSync(
    join(home, ".claude/skills/ship/SKILL.md"),
    "\ufeff---\r\ndisable-model-invocation: true\r\n---\r\n",
  );
  writeFileSync(join(home, ".claude/loop.md"), "x".repeat(25_001));
  symlinkSync(join(home, ".claude"), join(dir, ".claude"));
  const facts = await gatherCronFacts({ dir, home, env: { CLAUDE_CODE_DISABLE_CRON: "1" } });
  const findings = cronPreflight({ ...facts, every: 420_000, tasks: 50, prompt: "Run /ship. See a/verify." });
  expect(findings.map(({ code }) => code).join(" ")).toBe(
    "cron-disabled cron-uneven cron-task-cap claude-symlink loop-too-large loop-shadowed skill-as-text cron-expires",
  );
  expect(findings[1]?.message).toContain("6m or 10m");
  expect(cronPreflight({ every: 300_000, tasks: 49 }).map(({ code }) => code)).toEqual(["cron-expires"]);
});

test("a brief replaces only its own file, and must fit", () => {
  const brief = { name: "deploy", prompt: "Never roll back." };
  const existing = renderBrief(brief)._unsafeUnwrap();
  expect(existing).toMatch(/Never roll back\..*nothing to do/s);
  expect(briefOwner(existing)).toBe("deploy");
  expect(renderBrief({ ...brief, existing }).isOk()).toBe(true);
  expect(renderBrief({ ...brief, existing: "Mine." })._unsafeUnwrapErr().code).toBe("brief-not-ours");
  expect(renderBrief({ ...brief, prompt: "é".repeat(12_500) })._unsafeUnwrapErr().code).toBe(
    "brief-too-large",
  );
});
