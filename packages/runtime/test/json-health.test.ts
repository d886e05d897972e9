import { poll } from "@watch/probe";
import { preflight } from "@watch/probe/node";
import { expect, test } from "vitest";
import { tempFolder } from "../../probe/test/folder.ts";
import { probeFromJson } from "../src/node/json-check.ts";
import { runbookFromJson } from "../src/node/json-runbook.ts";

const read = async (check, options = {}) => poll(await probeFromJson(check), options);
const url = "http://127.0.0.1:1/";

test.each([
  [{ command: "exit 3", healthy: "exit == 0" }, false],
  [{ command: "echo 7", healthy: "json < 10 && exit == 0" }, true],
  [{ command: `echo '{"state": "UP"}'`, select: "json.state", healthy: 'text == "UP"' }, true],
])("%j is judged on its state and its exit code", async (check, healthy) => {
  expect(await read(check)).toMatchObject({ measured: true, healthy });
});

test.each([
  ["json.count", /must give true or false/],
  ["json.absent", /healthy failed: No such key/],
])("%s on a file is a failed poll that says why", async (healthy, error) => {
  const { dir, write } = tempFolder();
  write("a.json", '{"count": 1}');
  expect(await read({ file: "a.json", healthy }, { dir })).toMatchObject({
    measured: false,
    healthy: false,
    error: expect.stringMatching(error),
  });
});

test("a log is judged on the lines of each poll", async () => {
  const { dir, write } = tempFolder();
  write("app.log", "FATAL disk\nINFO on we go\n");
  const check = { log: "app.log", from: "start", healthy: '!text.contains("FATAL")' };
  const first = await read(check, { dir });
  const quiet = await read(check, { dir, cursor: first.stream.cursor });
  expect([first.healthy, quiet.healthy]).toEqual([false, true]);
});

test("each item of a set has its own verdict, and the set is healthy only if all are", async () => {
  const { healthy, set } = await read({
    command: `echo '[{"id": "a", "up": true}, {"id": "b", "up": false}]'`,
    each: { key: "json.id", healthy: "json.up" },
  });
  expect([healthy, set.get("a").healthy, set.get("b").healthy]).toEqual([false, true, false]);
});

test.each([
  [{ url, healthy: "status = 200" }, /\^/],
  [{ url, healthy: "status" }, /true or false/],
  [{ url, healthy: "size(text)" }, /true or false/],
  [{ url, healthy: "exit == 0" }, /Use status, text or json/],
  [{ url, healthy: "text == previous" }, /one poll alone/],
  [{ url, ping: true }, /Give `healthy` too/],
  [{ url, healthy: "json.up", each: { key: "json.id" } }, /into `each`/],
])("%j is refused before it is polled", async (check, error) => {
  await expect(probeFromJson(check)).rejects.toThrow(error);
});

test("the preflight warns of a check that is down or noisy, and blocks one whose healthy is at fault", async () => {
  const { findings } = await preflight({
    dir: tempFolder().dir,
    checks: {
      down: await probeFromJson({ file: "absent", healthy: 'text != ""' }),
      noisy: await probeFromJson({ command: "echo $$", healthy: "exit == 0" }),
      wrong: await probeFromJson({ command: "echo {}", healthy: "json.up" }),
    },
  });
  expect(findings.map(({ check, level }) => `${check} ${level}`)).toEqual([
    "down warn",
    "noisy warn",
    "wrong block",
  ]);
});

test("a JSON runbook takes an exact approval and bounds for one check", async () => {
  const json = {
    checks: { site: { url, healthy: "status == 200", ping: false } },
    actions: { rollback: { command: "true", approval: { exact: true } } },
    bounds: { wakeCost: "10m", checks: { site: { confirm: "1m" } } },
  };
  expect(await runbookFromJson(json, "site", ".")).toMatchObject({
    checks: { site: { health: { ping: false } } },
    actions: { rollback: { approval: { exact: true } } },
    bounds: { wakeCost: 600_000, checks: { site: { confirm: 60_000 } } },
  });
});
