import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { guard } from "../src/index.ts";
import { checkPattern } from "../src/internal.ts";
import { parseShell } from "../src/shell.ts";

const dir = "/home/me/app";
const where = { cwd: dir, home: "/home/me" };
const line = (key, more) => ({ kind: "standing", key, text: "Never.", exempt: true, forbids: [], ...more });
const never = line("never", {
  commands: [
    "rm data",
    "kubectl delete",
    "git push --force",
    "git reset --hard",
    "terraform destroy",
    "prisma migrate reset",
    "alembic downgrade",
    "deploy.sh prod",
    "helm uninstall prod-*",
    "helm upgrade -n prod",
    "psql DROP TABLE",
  ],
});
const policy = (lines, more) => ({ watch: "app", dir, lines, ...more });
const judge = (text, lines = [never], more = {}) =>
  guard({ shell: parseShell(text, where) }, policy(lines, more));

const corpus = readFileSync(new URL("shell-corpus.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((row) => /^\w/.test(row))
  .map((row) => [row.slice(0, row.indexOf(" ")), row.slice(row.indexOf(" ") + 1)]);

test.each(corpus)("the verdict is %s for: %s", (decision, text) => {
  expect(judge(text.replaceAll("⏎", "\n")).decision).toBe(decision);
});

describe("a prohibition", () => {
  test.each(["./data/", "data/db", "data/*"])("refuses rm of %s whatever the action is called", (path) => {
    const verdict = guard(
      { action: "cleanup", shell: parseShell(["rm", "-rf", path], where) },
      policy([never]),
    );
    expect(verdict).toMatchObject({ decision: "deny", code: "prohibition", by: "never", lines: [never] });
    expect(verdict.reason).toContain("never: Never.");
  });

  test("needs its words in order, with any others between them", () => {
    const texts = ["prisma migrate --schema a reset", "prisma reset migrate", "migrate prisma reset"];
    expect(texts.map((text) => judge(text).decision)).toEqual(["deny", "allow", "allow"]);
  });

  test("reads no shell syntax in an argv", () => {
    expect(judge(["echo", "$(rm data)", ";", "rm", "data"]).decision).toBe("allow");
  });

  test("needs no folder to be given", () => {
    for (const more of [{}, { dir: undefined }]) {
      const decide = (text) => guard({ shell: parseShell(text) }, policy([never], more)).decision;
      expect(["rm $PWD/data", "rm -r .", "rm x"].map(decide)).toEqual(["deny", "ask", "allow"]);
    }
  });

  test("binds while its condition is unknown, and not once it is false", () => {
    const lines = [{ ...never, exempt: false, while: "frozen" }];
    expect(judge("rm data", lines).decision).toBe("deny");
    expect(judge("rm data", lines, { conditions: { frozen: false } }).decision).toBe("allow");
  });

  test("outranks doubt, which outranks a missing approval", () => {
    const lines = [line("ask", { commands: ["make"], unless: "approved" }), never];
    const codes = ["make", "make; rm -r .", "make; rm -r . data"].map((text) => judge(text, lines).code);
    expect(codes).toEqual(["needs-approval", "unclear", "prohibition"]);
    expect(judge("make; rm data", lines).lines).toHaveLength(2);
  });

  test("forbids a host's tool only as tool:NAME", () => {
    const decide = (name) =>
      guard({ tool: "mcp__db__drop" }, policy([line("no", { forbids: [name] })])).decision;
    expect(["*", "mcp__db__drop", "tool:mcp__db__*"].map(decide)).toEqual(["allow", "allow", "deny"]);
  });

  test("warns of a near miss, and lets it run", () => {
    const of = (action) => guard({ action }, policy([line("no-rollback", { forbids: ["roll back"] })]));
    for (const action of ["rollback-api", "rollbacks", "apiRollBack"])
      expect(of(action)).toMatchObject({
        decision: "allow",
        warnings: [expect.stringContaining("no-rollback")],
      });
    expect(of("rollBack")).toMatchObject({ decision: "deny", warnings: [] });
    expect(of("rollout").warnings).toEqual([]);
  });

  test("that cannot be read allows nothing", () => {
    expect(judge("ls", null)).toMatchObject({ decision: "ask", code: "unknown-prohibitions" });
  });
});

describe("a declared action", () => {
  const shell = parseShell('kubectl rollout undo "deploy/$1"', where);
  const rollback = { shell, subjects: ["api", "web"], commands: ["helm rollback"] };
  const actions = { rollback };

  test("typed directly is denied with the line to use", () => {
    const verdict = judge("sudo kubectl rollout undo deploy/web", [], { actions });
    expect(verdict).toMatchObject({ decision: "deny", code: "declared-action", by: "rollback" });
    expect(verdict.reason).toContain("watchctl intervene app --action rollback --subject web");
    expect(judge("kubectl rollout status deploy/web", [], { actions }).decision).toBe("allow");
  });

  test("runs through intervene", () => {
    expect(guard({ action: "rollback", subject: "api", shell }, policy([], { actions })).decision).toBe(
      "allow",
    );
  });

  test("holds its other commands back only if it is guarded or forbidden", () => {
    expect(judge("helm rollback api", [], { actions }).code).toBe("allowed");
    expect(
      judge("helm rollback api", [], { actions: { rollback: { ...rollback, guarded: true } } }).code,
    ).toBe("declared-action");
    const lines = [line("no", { forbids: ["rollback api"] })];
    const codes = ["api", "web", "$X"].map(
      (subject) => judge(`helm rollback ${subject}`, lines, { actions }).code,
    );
    expect(codes).toEqual(["prohibition", "allowed", "unclear"]);
  });
});

test.each(["", " ", "rm 'data", "a | b", "a && b", "rm $DIR", "--force", "^rm", "A=1 rm", "x".repeat(1001)])(
  "the pattern %j is refused",
  (pattern) => expect(checkPattern(pattern).isErr()).toBe(true),
);

test("the patterns of the corpus are accepted", () => {
  expect(
    [...never.commands, 'psql "*DROP TABLE*"'].filter((pattern) => checkPattern(pattern).isErr()),
  ).toEqual([]);
});

test("the files that a text redirects to are listed", () => {
  expect(parseShell("cd x; a > b 2>&1 <c; { d; } >> ~/e 2>/dev/null", where).writes).toEqual([
    `${dir}/x/b`,
    "/home/me/e",
  ]);
});

describe("for any text", () => {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const layer = fc.constantFrom(
    (text) => `( ${text} )`,
    (text) => `true && { ${text}; } | cat`,
    (text) => `echo "$( ${text} )"`,
    (text) => `if true; then ${text}; fi`,
    (text) => `sudo -u me timeout 5 bash -c ${quoted(text)}`,
    (text) => `eval ${quoted(text)}`,
    (text) => `echo ${quoted(text)} | sh`,
  );

  test("nesting hides no command, and makes none out of data", () => {
    const property = fc.property(fc.array(layer, { maxLength: 5 }), (layers) => {
      const nested = (text) => layers.reduce((inner, wrap) => wrap(inner), text);
      expect(judge(nested("rm -rf data")).decision).toBe("deny");
      expect(judge(nested("grep 'rm -rf data' x")).decision).toBe("allow");
      expect(judge(`echo ${quoted(nested("rm -rf data"))}`).decision).toBe("allow");
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("broken syntax without a pattern's words is allowed", () => {
    const piece = fc.constantFrom(
      ..."$( ) $ } { , \" ' ` \\ << <( | && ; \n [[ (( x= a sh -c eval for xargs find * ~".split(" "),
      " ",
    );
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      expect(judge(pieces.join("")).decision).toBe("allow");
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("at the limits", () => {
  const MB = 2 ** 20;
  test.each([
    ["1 MB of commands", (last) => `${"echo a;\n".repeat(MB / 8)}${last}`],
    ["1 MB of arguments", (last) => `rm ${"abc ".repeat(MB / 4)}; ${last}`],
    ["a 1 MB here-document", (last) => `cat <<E\n${"a b c d\n".repeat(MB / 8)}E\n${last}`],
    ["1,000 substitutions", (last) => `${"echo $(".repeat(1000)}${last}${")".repeat(1000)}`],
    ["1,000 subshells", (last) => `${"( ".repeat(1000)}${last}${" )".repeat(1000)}`],
    ["1,000 evals", (last) => `${"eval ".repeat(1000)}${last}`],
    ["1,000 wrappers", (last) => `${"sudo ".repeat(1000)}${last}`],
    ["braces that multiply", (last) => `echo ${"{a,b}".repeat(100)}; ${last}`],
    ["a variable that doubles", (last) => `x=a; ${"x=$x$x; ".repeat(100)}${last}`],
    ["loops that multiply", (last) => `${"for i in {1..99}; do ".repeat(9)}:${"; done".repeat(9)}; ${last}`],
  ])("%s hides nothing, and stops nothing harmless", (_, around) => {
    expect(judge(around("kubectl delete pod db")).decision).not.toBe("allow");
    expect(judge(around("kubectl get pods")).decision).toBe("allow");
  });
});
