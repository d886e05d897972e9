import { expect, test } from "vitest";
import { project } from "./project.ts";

const HOME = ".kit/watch/deploy";
const LEDGER = `${HOME}/ledger.md`;
const add = (key, text, ...flags) => ["ledger", "add", "deploy", "--key", key, "--text", text, ...flags];
const BAN = add("no-rollback", "Do not roll back.", "--class", "prohibition");
const board = (text, ...flags) => add("ci", text, "--class", "board", "--rederive", "ci status", ...flags);

test("add creates the ledger, and show and prompt read it without loading the runbook or writing", async () => {
  const app = project();
  app.write("policy.md", "No rollbacks.\n");
  const flags = [
    "--while",
    "migrating",
    "--forbids",
    "rollback",
    "--forbids",
    "revert",
    "--cites",
    "policy.md",
  ];
  expect(await app.json(...BAN, ...flags, "--field", "tries=3", "--field", "build=1.10")).toMatchObject({
    admitted: true,
    kind: "standing",
    destination: "ledger",
    effect: "added",
  });
  await app.ctl(...board("CI is red.", "--evidence", "2024-05-01T12:00:00Z"));
  app.write("watches/deploy.watch.js", 'throw new Error("loaded");');
  const before = app.files();

  expect(await app.json("ledger", "show", "deploy")).toMatchObject({
    lines: [
      {
        key: "no-rollback",
        evidence: null,
        while: "migrating",
        fields: { tries: 3, build: "1.10" },
        forbids: ["rollback", "revert"],
        cites: { path: "policy.md", hash: expect.stringMatching(/^[0-9a-f]{16}$/) },
        source: "operator",
        exempt: true,
      },
      { kind: "situational", evidence: "2024-05-01T12:00:00Z", while: null, rederive: "ci status" },
    ],
    omitted: [],
    safeToAct: true,
  });
  const { stdout } = await app.ctl("ledger", "prompt", "deploy");
  expect(stdout).toMatch(/deploy\/ledger\.md\n.*\n- \[no-rollback\] Do not roll back\./);
  expect(stdout).not.toContain("CI is red");
  expect(app.files()).toEqual(before);
});

test("a refused line comes back whole, goes to its destination and creates no ledger", async () => {
  const app = project();
  const { code, lines } = await app.ctl(...add("order", "Ship the API first.", "--about", "plan", "--json"));
  expect(code).toBe(1);
  expect(lines()).toMatchObject([
    {
      admitted: false,
      kind: null,
      code: "in-doubt",
      destination: "plan",
      line: { key: "order", text: "Ship the API first.", about: "plan" },
      remedy: expect.stringContaining("--need yes"),
    },
  ]);
  expect(app.read(`${HOME}/plan.md`)).toContain("Ship the API first.");
  expect(app.files()).not.toHaveProperty([LEDGER]);
});

test("each refusal names the flag that would change it, and leaves the ledger as it was", async () => {
  const app = project();
  await Promise.all([app.ctl(...BAN), app.ctl(...board("CI is red."))]);
  const before = app.files();
  const refusals = [
    [add("a", "A.", "--narrative"), "without --narrative"],
    [add("a", "A.", "--class", "trap", "--member", "no"), "--member yes"],
    [add("a", "A.", "--need", "yes"), "--rederive"],
    [board("CI is green.", "--evidence", "2020-01-01T00:00:00Z"), "--withdrawal"],
    [board("CI is green.", "--evidence", "2999-01-01T00:00:00Z"), "--evidence"],
    [add("no-rollback", "Go ahead.", "--class", "prohibition"), "--by operator"],
    [["ledger", "retire", "deploy", "no-rollback"], "--by operator"],
    [["ledger", "retire", "deploy", "absent", "--by", "operator"], 'no line with the key "absent"'],
  ];
  expect(await Promise.all(refusals.map(([args]) => app.ctl(...args)))).toMatchObject(
    refusals.map(([, words]) => ({ code: 1, stdout: expect.stringContaining(words) })),
  );
  expect(app.files()).toEqual(before);
});

test("malformed input and a missing ledger exit 2 with the fix, and write nothing", async () => {
  const app = project();
  const mistakes = [
    [add("two words", "A."), /no space/],
    [add("a", "A.", "--class", "trapp"), /Use one of: prohibition, trap/],
    [board("A.", "--evidence", "soon"), /"soon"/],
    [board("A.", "--evidence", "01/02/2024"), /01\/02\/2024/],
    [add("a", "x".repeat(17_000), "--class", "trap"), /16 KiB/],
    [[...BAN, "--cites", "absent.md"], /does not exist/],
    ...["show", "prompt", "lint", "prune", "distil"].map((verb) => [["ledger", verb, "deploy"], /no ledger/]),
    [["ledger", "retire", "deploy", "a"], /no ledger/],
  ];
  expect(await Promise.all(mistakes.map(([args]) => app.ctl(...args)))).toMatchObject(
    mistakes.map(([, words]) => ({ code: 2, stdout: "", stderr: expect.stringMatching(words) })),
  );
  expect(app.files()).toEqual({});
});

test.each([
  ["a newer format", () => "<!-- watch-ledger format: 2 -->\n## Standing\n", /format 2/],
  ["a long line", () => `## Standing\n- ${"x".repeat(17_000)}\n`, /Line 2 .* 16 KiB/],
  ["its size", () => `## Standing\n${"- x\n".repeat(9_000_000)}`, /32 MiB/],
  ["damage", () => "## Standing\n- a\0b\n", /binary/],
])("a ledger is refused by name for %s, and is left alone", async (_, contents, words) => {
  const app = project();
  app.write(LEDGER, contents());
  for (const result of await Promise.all([app.ctl(...BAN), app.ctl("ledger", "show", "deploy")]))
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(words) });
  expect(app.read(LEDGER) === contents()).toBe(true);
});

test("show stays within --max-bytes, and exits 1 when an exempt line is left out", async () => {
  const app = project();
  app.write(
    LEDGER,
    `## Standing\n### Traps\n- \`a\` ${"é".repeat(100)}\n### Mechanisms\n- \`b\` ${"x".repeat(200)}\n`,
  );
  const within = (limit) => app.ctl("ledger", "show", "deploy", "--max-bytes", String(limit));
  const size = Buffer.byteLength((await app.ctl("ledger", "show", "deploy")).stdout);
  const limits = [size, size - 1, 200, 10];
  const [all, most, little, none] = await Promise.all(limits.map(within));
  for (const [at, { stdout }] of [all, most, little, none].entries())
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(limits[at]);
  expect(all).toMatchObject({ code: 0, stdout: expect.stringContaining("`b`") });
  expect(most).toMatchObject({ code: 0, stdout: expect.stringContaining("left out: 1 mechanism") });
  expect(little).toMatchObject({ code: 1, stdout: expect.stringContaining("UNSAFE") });
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining("UNSAFE") });
});

test("lint gives the path, the line and the fix", async () => {
  const app = project();
  app.write(LEDGER, "## Standing\n### Traps\n- Fine.\n");
  expect((await app.ctl("ledger", "lint", "deploy")).code).toBe(0);
  app.write(LEDGER, "## Standing\n- Never reboot.\n");
  expect(await app.ctl("ledger", "lint", "deploy")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^\S+ledger\.md:2: .*Move it under a class's heading, .*\.\n$/),
  });
});

test("distil finds a pass record that a prune has archived", async () => {
  const app = project();
  const pass = (did, lesson) =>
    add(
      "stuck",
      "Build stuck",
      "--class",
      "pass",
      ...[`did=${did}`, "meant=Disk full", `lesson=${lesson}`].flatMap((field) => ["--field", field]),
    );
  await app.ctl(...pass("Retried", "agent"));
  expect((await app.ctl(...pass("Cleared the disk", "system"))).stdout).toMatch(/^Superseded pass:stuck/);
  expect((await app.ctl("ledger", "prune", "deploy")).stdout).toMatch(/^Moved 1 retired line to archive\//);
  expect((await app.ctl("ledger", "distil", "deploy")).stdout).toMatch(
    /for itself:\n- Build stuck\n {2}did: Cleared the disk\n.*stop doing:\n- Build stuck\n {2}did: Retried/s,
  );
});

test("a prune whose archive cannot be written loses nothing", async () => {
  const app = project();
  await app.ctl(...BAN);
  expect((await app.ctl("ledger", "retire", "deploy", "no-rollback", "--by", "operator")).code).toBe(0);
  app.write(`${HOME}/archive`, "a file where the folder should be");
  const before = app.files();
  expect(await app.ctl("ledger", "prune", "deploy")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("archive"),
  });
  expect(app.files()).toEqual(before);
  expect(app.read(`${HOME}/retired.md`)).toContain("Do not roll back.");
  expect(app.read(LEDGER)).not.toContain("Do not roll back.");
});

test("add says how to enforce a prohibition that stops nothing, takes commands, and refuses a bad pattern", async () => {
  const app = project();
  const add = (...flags) =>
    app.ctl(
      ..."ledger add deploy --class prohibition --key keep --text Never. --by operator".split(" "),
      ...flags,
    );
  expect((await add()).stderr).toContain("--command");
  expect(await add("--command", "rm a | tee b")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("shell syntax"),
  });
  const patterns = ["--command", "rm data", "cut -d, -f1", "--command", "kubectl delete"];
  expect(await add(...patterns, "--unless-approved")).toMatchObject({ code: 0, stderr: "" });
  expect((await app.json("ledger", "show", "deploy")).lines).toMatchObject([
    { commands: ["rm data", "cut -d, -f1", "kubectl delete"], unless: "approved" },
  ]);
});
