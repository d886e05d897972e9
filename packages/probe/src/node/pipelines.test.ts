import { expect, test } from "vitest";
import { each } from "../each.ts";
import { preflight } from "../preflight/preflight.ts";
import { poll } from "../probe.ts";
import { command } from "./command.ts";
import { expectSchema } from "./expect.ts";

const CLI = "sh -c 'echo 401 Unauthorized >&2; exit 1'";
const CHATTY = "sh -c 'echo fetching >&2; echo row'";

test.each([
  `${CLI} | wc -l`,
  `${CLI} | grep -c row`,
  `${CLI} | grep row`,
  `${CLI} | grep row | wc -l`,
  `${CLI} | wc -l || true`,
  `echo row | ${CLI} | sort`,
  `n=$(${CLI} | wc -l); echo "$n"`,
  `(${CLI} | wc -l); echo done`,
  `{ ${CLI}; } | wc -l`,
  `(${CLI} | grep row) | wc -l`,
  `${CLI} | while read -r row; do echo "$row"; done`,
  `${CLI} | grep row | while read -r row; do echo "$row"; done`,
  `count() { ${CLI} | wc -l; }; count; echo done`,
  `for n in 1 2; do ${CLI} | wc -l; done`,
  `grep row /dev/null | wc -l; ${CLI} | wc -l`,
  `grep row /dev/null | wc -l; ${CLI} | wc -l; echo done`,
  `set -euC; IFS=,; ${CLI} | wc -l`,
  `trap 'echo bye' EXIT; ${CLI} | wc -l`,
  `${CLI} | wc -l; exit 0`,
  "sh -c 'echo row; echo 401 >&2; exit 1' | grep row",
  "grep row /no/such/401 | wc -l",
])("a failure that the pipeline hides is never healthy: %s", async (script) => {
  expect(await poll(command(script, { healthy: () => true }))).toMatchObject({
    hiddenFailure: true,
    healthy: false,
    stderr: expect.stringContaining("401"),
  });
});

test.each([
  CLI,
  `echo row | ${CLI}`,
  `echo row | ${CLI}; echo done`,
  `set -o pipefail; ${CLI} | wc -l`,
  `echo row | grep none; ${CLI}`,
])("a failure in the open carries stderr, and is the state that it always was: %s", async (script) => {
  const reading = await poll(command(script));
  expect(reading).toMatchObject({ stderr: "401 Unauthorized" });
  expect(reading).not.toHaveProperty("hiddenFailure");
});

test.each([
  CHATTY,
  `${CHATTY} | grep none`,
  `${CHATTY} | grep none | wc -l`,
  `${CHATTY} | LC_ALL=C grep -v row | grep none | wc -l; echo a | cat`,
  `${CHATTY} | grep none | wc -l; exit 0`,
  `echo "$(${CHATTY} | grep none | wc -l)"`,
  `(${CHATTY} | grep none) | wc -l`,
  `${CHATTY} | grep none | while read -r row; do echo "$row"; done`,
  `${CHATTY}; for n in 1 2 3; do grep none /dev/null | wc -l; done`,
  `${CHATTY}; echo /dev/null | xargs grep none | wc -l`,
  `${CHATTY}; yes | head -1`,
  `count() { ${CHATTY} | grep none | wc -l; }; count; count; echo done`,
  "(trap '' PIPE; yes) | head -1",
  "false | wc -l",
])("finding nothing, a reader that has seen enough, and chatter are no failure: %s", async (script) => {
  const reading = await poll(command(script));
  expect(reading.measured).toBe(true);
  expect(reading).not.toHaveProperty("stderr");
});

test("a hidden failure is one state whatever it says, and another than the same output without it", async () => {
  const failing = command("sh -c 'echo request $$ refused >&2; exit 1' | wc -l");
  const [first, second, calm] = [
    await poll(failing),
    await poll(failing),
    await poll(command("true | wc -l")),
  ];
  expect(first.stderr).not.toBe(second.stderr);
  expect(first.fingerprint).toBe(second.fingerprint);
  expect(first.fingerprint).not.toBe(calm.fingerprint);
  expect(first.formerly).toBe(calm.fingerprint);
});

test("a hidden failure is not an empty listing", async () => {
  const listing = command(`${CLI} | cat`, { select: (text) => text.split("\n").filter(Boolean) });
  expect((await poll(each(listing, { key: (row) => row }))).error).toMatch(/pipeline failed.*401/);
});

test("a select that fails for want of output says what the command said", async () => {
  const probe = command(`${CLI} | cat`, { select: (text) => JSON.parse(text) });
  expect((await poll(probe)).error).toMatch(/select failed.*stderr: 401/);
});

test("the preflight warns once of a hidden failure, with its stderr", async () => {
  const { findings } = await preflight({ checks: { count: command(`${CLI} | wc -l`) } });
  expect(findings).toMatchObject([{ code: "command-failed", message: expect.stringMatching(/hides.*401/) }]);
});

test("with expect, another exit code or a hidden failure is a failed poll that says so", async () => {
  expect(await poll(command("exit 1", { expect: "0,1" }))).toMatchObject({ measured: true, exit: 1 });
  expect((await poll(command(CLI, { expect: 0 }))).error).toBe(
    "The command exited with 1, and 0 was expected. stderr: 401 Unauthorized",
  );
  expect((await poll(command(`${CLI} | wc -l`, { expect: 0 }))).error).toMatch(/pipeline failed.*401/);
});

test("expect takes codes, classes and ranges, and refuses anything else", () => {
  const { accepts, text } = expectSchema.parse(["2XX, 304", 0, "3 - 5"]);
  expect([0, 1, 3, 5, 6, 199, 200, 299, 300, 304].filter(accepts)).toEqual([0, 3, 5, 200, 299, 304]);
  expect(text).toBe("2XX, 304, 0, 3-5");
  for (const wrong of ["", [], "ok", "5-3", -1, 1.5, "2x"])
    expect(() => command("true", { expect: wrong })).toThrow(/expect.*Give codes/);
});
