import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually, project } from "./project.ts";

const SECRET = "s3cr3t-0123456789";
const once = async (app) => (await app.ctl("run", "--once", "--now", "--json")).lines();

async function serve(reply) {
  const server = createServer((request, response) => response.end(reply(request)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

test("a watch on its own folder does not wake itself", async () => {
  const app = project();
  await app.ctl("arm", "here", "--file", ".", "--every", "0.02", "--dry-stop", "5");
  expect((await app.ctl("run", "--json")).lines()).toMatchObject([{ event: "ended" }]);
});

test("a log wakes with its new lines across a restart", async () => {
  const app = project();
  app.write("app.log", "ERROR old\n");
  await app.ctl("arm", "errors", "--log", "app.log", "--match", "ERROR");
  expect(await once(app)).toEqual([]);
  appendFileSync(join(app.dir, "app.log"), "ERROR one\nfine\nERROR two\n");
  expect(await once(app)).toMatchObject([
    { event: "change", changes: [{ added: ["ERROR one", "ERROR two"] }] },
  ]);
  expect(await once(app)).toEqual([]);
});

test("a header from the environment is sent, and reaches no file or output", async () => {
  const app = project({ TOKEN: SECRET });
  let state = "BUILDING";
  const url = await serve(({ headers: { authorization } }) =>
    JSON.stringify({
      state: authorization === `Bearer ${SECRET}` ? `${state} ${SECRET}` : "DENIED",
      noise: Math.random(),
    }),
  );
  const armed = await app.ctl(
    "arm",
    "a",
    "--url",
    url,
    "--select",
    "json.state",
    "--header-env",
    "authorization=Bearer $TOKEN",
  );
  await once(app);
  state = "READY";
  const wakes = await once(app);
  expect(wakes).toMatchObject([{ changes: [{ from: "BUILDING ***", to: "READY ***" }] }]);
  expect(JSON.stringify([armed, wakes, app.files()])).not.toContain(SECRET);
});

test("--metric reads one sample from the URL in a variable", async () => {
  const app = project({ METRICS: await serve(() => 'up{job="db"} 0\nup{job="api"} 1\n') });
  const flags = [
    "--url-env",
    "METRICS",
    "--metric",
    'up{job="api"}',
    "--holds",
    "json == 1",
    "--max-polls",
    "1",
  ];
  expect(await app.json("until", ...flags)).toMatchObject({ verdict: "predicate-holds" });
});

test("a JSON set wakes for the item that moved", async () => {
  const app = project();
  const checks = { pulls: { command: "cat pulls", each: { key: "json.id", select: "json.state" } } };
  const times = { every: { cron: "0 9 * * *", zone: "Europe/Paris" }, schedules: { digest: "0 0 29 2 *" } };
  app.write("watches/a.watch.json", JSON.stringify({ checks, ...times }));
  app.write("pulls", '[{"id":1,"state":"open","seen":1},{"id":2,"state":"open"}]');
  await once(app);
  app.write("pulls", '[{"id":2,"state":"merged"},{"id":1,"state":"open","seen":2}]');
  expect(await once(app)).toMatchObject([{ changes: [{ item: "2", from: "open", to: "merged" }] }]);
});

test("trigger has a running watch poll", async () => {
  const app = project();
  app.write("state", "A");
  await app.ctl("arm", "a", "--file", "state", "--trigger", "push", "--force");
  const run = app.start("run");
  await eventually(() => expect(app.read(".kit/watch/a/ledger.md")).toContain("board:a"));
  app.write("state", "B");
  await app.ctl("trigger", "a");
  await eventually(() => expect(run.stdout).toMatch(/^CHANGE a: A → B/));
});

test.each([
  [["--url", `http://me:${SECRET}@127.0.0.1:1/`], /--url-env/],
  [["--url", `http://127.0.0.1:1/?access_token=${SECRET}`], /--url-env/],
  [["--url", "http://127.0.0.1:1/", "--header", `X-Api-Key=${SECRET}`], /--header-env X-Api-Key=/],
  [["--probe", `echo -H 'Authorization: Bearer ${SECRET}'`], /\$VARIABLE/],
  [["--probe", "true", "--stop-when", `echo -H 'X-Api-Key: ${SECRET}'`], /\$VARIABLE/],
  [["--url", "http://127.0.0.1:1/", "--header", SECRET], /NAME=VALUE/],
  [["--url-env", `http://127.0.0.1:1/${SECRET}`], /name of a variable/],
  [[`--heder=X-Api-Key=${SECRET}`], /unknown option '--heder'/],
  [["--check", `http://me:${SECRET}@127.0.0.1:1/`], /NAME=VALUE/],
])("arm refuses %j without echoing it", async (flags, fix) => {
  const app = project();
  const { code, stdout, stderr } = await app.ctl("arm", "a", "--force", ...flags);
  expect({ code, stdout, files: app.files() }).toEqual({ code: 2, stdout: "", files: {} });
  expect(stderr).toMatch(fix);
  expect(stderr).not.toContain(SECRET);
});

test("arm accepts a command that takes its credentials from variables", async () => {
  const probe =
    'echo -H "Authorization: Bearer $T" -H "Cookie: id=$C" "http://me:$P@x/?token=$T&sort_key=name" ssh://git@x';
  expect(await project().json("arm", "a", "--probe", probe, "--force")).toMatchObject({ armed: true });
});

test.each([
  ["until", "--holds", "true", "--max-polls", "1"],
  ["watch", "--anomaly", "false", "--ticks", "1", "--every", "0.01"],
  ["preflight"],
])("%s accepts a credential in a command, and never prints it", async (...args) => {
  const ran = await project().ctl(...args, "--json", "--probe", `echo -H 'Authorization: Bearer ${SECRET}'`);
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("Bearer ***"), stderr: "" });
  expect(ran.stdout).not.toContain(SECRET);
});
