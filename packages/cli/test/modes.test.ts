import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

/** Flags for a probe that gives the next of these states at each poll. `!` is a failed poll. */
function playing(app, states) {
  app.write("states", `${[...states].join("\n")}\n`);
  const script = 'echo >> n; s=$(sed -n "$(($(wc -l < n)))p" states); [ "$s" = "!" ] && exit 127; echo "$s"';
  return ["--probe", script, "--every", "0.01", "--json"];
}

test.each([
  ["ABZ", [], 0, { verdict: "predicate-holds", polls: 3, state: "Z" }],
  ["ABABAZ", [], 1, { verdict: "non-converged", cause: "oscillation", polls: 5 }],
  ["ABCABCZ", [], 1, { verdict: "non-converged", cause: "oscillation", polls: 6 }],
  ["ABABAZ", ["--no-oscillation"], 0, { polls: 6 }],
  ["A!Z", [], 3, { verdict: "blocked", polls: 2 }],
  ["A!Z", ["--tolerate", "1"], 0, { polls: 3 }],
])("until over %s with %j exits %i", async (states, flags, code, verdict) => {
  const app = project();
  const ran = await app.ctl(
    "until",
    ...playing(app, states),
    "--holds",
    'text == "Z"',
    "--max-polls",
    "9",
    ...flags,
  );
  expect([ran.code, ran.stderr, ran.lines()]).toMatchObject([code, "", [verdict]]);
});

test.each([
  ["a missing file", "absent", "true", /absent/],
  ["a predicate that is not yes or no", "state", "text", /not yes or no/],
  ["a predicate that does not parse", "state", "text == ", /\n +\^$/],
])("until is blocked by %s", async (_, file, holds, reason) => {
  const app = project();
  app.write("state", "A");
  const { code, lines } = await app.ctl(
    "until",
    "--file",
    file,
    "--holds",
    holds,
    "--deadline",
    "1m",
    "--json",
  );
  expect([code, lines()]).toMatchObject([3, [{ verdict: "blocked", reason: expect.stringMatching(reason) }]]);
});

test("a pattern that would backtrack for ever ends, as a mask and in matches", async () => {
  const app = project();
  app.write("state", `${"a".repeat(5000)}!`);
  const flags = ["--mask", "(a+)+$", "--holds", 'text.matches("(a+)+$")', "--max-polls", "1"];
  expect(await app.json("until", "--file", "state", ...flags)).toMatchObject({ cause: "max-polls" });
});

test("watch gives each judgment, then a summary", async () => {
  const app = project();
  const sample = (depth, at = "2999-01-01T00:00:00Z") => JSON.stringify({ depth, at });
  const { code, lines } = await app.ctl(
    "watch",
    ...playing(app, [sample(1), sample(2), sample(200), "!", sample(3, "2020-01-01T00:00:00Z")]),
    ...["--anomaly", "json.depth > 100", "--severity", "high", "--ticks", "4"],
    ...["--stale-after", "1h", "--time", "json.at"],
  );
  expect(lines()).toMatchObject([
    { judgment: "normal", address: expect.stringContaining("states"), at: expect.stringMatching(/Z$/) },
    { judgment: "anomalous", severity: "high" },
    { judgment: "error" },
    { judgment: "stale" },
    { event: "summary", ticks: 4, anomalies: 1, errors: 1 },
  ]);
  expect(code).toBe(1);
});

test("watch warns on stderr only, and sums up after Ctrl-C", async () => {
  const flags = [
    "--probe",
    "echo A",
    "--every",
    "0.05",
    "--anomaly",
    "false",
    "--stop",
    "json.done",
    "--json",
  ];
  const running = project().start("watch", ...flags);
  await eventually(() => expect(running.stderr).toMatch(/^warning: The stop condition/));
  expect(await running.end("SIGINT")).toBe(0);
  expect(running.stdout).not.toContain("warning");
  expect(running.lines().at(-1)).toMatchObject({ event: "summary", anomalies: 0 });
});

test.each([
  [["until", "--probe", "true", "--holds", "true"], /--deadline D or --max-polls N/],
  [["watch", "--probe", "true", "--anomaly", "true"], /--ticks N or --stop/],
  [["watch", "--probe", "true", "--anomaly", "1 +", "--ticks", "1"], /--anomaly: .*\^/s],
  [["arm", "a", "--probe", "true", "--every", "0 9 * * *", "--zone", "Mars/Base"], /not a time zone/],
  [["arm", "a", "--probe", "true", "--zone", "UTC"], /--zone is for a cron/],
  [["arm", "a", "--file", "x", "--log", "y"], /cannot be used with/],
  [["arm", "a", "--file", "x", "--match", "y"], /"match" is for a log/],
  [["arm", "a", "--file", "x", "--mask", "(?=a)"], /lookaround/],
  [["preflight"], /Say what to try/],
  [["choose", "luck"], /not a need/],
])("%j exits 2 with the fix, and writes nothing", async (args, message) => {
  const app = project();
  const { code, stdout, stderr } = await app.ctl(...args);
  expect({ code, stdout, files: app.files() }).toEqual({ code: 2, stdout: "", files: {} });
  expect(stderr).toMatch(message);
});

test("until --fails exits 1, and shows the line that says so", async () => {
  const app = project();
  app.write("build.log", `${"compiling\n".repeat(100)}FAILED: 3 tests\nfinished\n`);
  const finishes = ["--holds", 'text.contains("finished")', "--fails", 'text.contains("FAILED")'];
  const { code, stdout } = await app.ctl("until", "--file", "build.log", ...finishes, "--max-polls", "3");
  expect(code).toBe(1);
  expect(stdout).toContain("The failure condition holds.\nMatching line: FAILED: 3 tests\n");
});
