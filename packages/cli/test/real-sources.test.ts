import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { blocksOf } from "../../repo-checks/test/docs.ts";
import { callsIn } from "../../repo-checks/test/docs-commands.ts";
import { project, ROOT } from "./project.ts";

const [{ code }] = blocksOf({ page: readFileSync(join(ROOT, "docs/guides/probes.md"), "utf8") }, "sh");

/** A project in which the probes page's line about `word` can run. `show` sets what its URL and its program give. */
async function world(word) {
  let reply = { type: "text/plain", body: "" };
  const server = createServer((_, response) =>
    response.writeHead(200, { "content-type": reply.type }).end(reply.body.replace("NONCE", Math.random())),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const env = { API_TOKEN: "s3cr3t-t0ken-value" };
  const app = project(env);
  env.PATH = `${app.dir}/bin:${process.env.PATH}`;
  for (const program of ["gh", "kubectl"]) {
    app.write(`bin/${program}`, "#!/bin/sh\ncat reply\n");
    chmodSync(join(app.dir, "bin", program), 0o755);
  }
  const line = callsIn(code)
    .find((words) => words.includes(word))
    .map((text) =>
      text
        .replace(/^'(.*)'$/s, "$1")
        .replace("https://example.com", `http://127.0.0.1:${server.address().port}`),
    );
  const show = (given, type = "application/json") => {
    reply = { type, body: typeof given === "string" ? given : JSON.stringify(given) };
    app.write("reply", reply.body);
  };
  return { app, line, show };
}

const pods = (phase) => ({
  items: ["web-1", "web-2"].map((name, n) => ({
    metadata: { name },
    status: { phase: n ? phase : "Running" },
  })),
});
const components = (status) => ({
  components: ["API", "Actions"].map((name, n) => ({
    name,
    status: n ? status : "operational",
    at: Math.random(),
  })),
});
const page = (price, day) =>
  `<script nonce="NONCE"></script><main><p>Pro is $${price}</p><p>Updated January ${day}, 2026</p></main>`;
const atom = (...versions) =>
  `<feed xmlns="http://www.w3.org/2005/Atom">${versions.map((v) => `<entry><id>${v}</id><title>Version ${v}</title><link href="https://example.com/${v}"/></entry>`).join("")}</feed>`;
const metrics = (up) => `up{job="api"} 1\nup{job="db"} ${up}\n`;

test.each([
  ["pods", undefined, pods("Running"), pods("Failed"), /pods\[web-2\]: Running → Failed/],
  [
    "status",
    undefined,
    components("operational"),
    components("major_outage"),
    /\[Actions\]\.status: operational → major_outage/,
  ],
  [
    "prices",
    "text/html",
    page(10, 3),
    page(12, 4),
    /: Pro is \$10 → Pro is \$12 \(|\+ Pro is \$12 \| - Pro is \$10 \(/,
  ],
  [
    "releases",
    "application/atom+xml",
    atom(2, 1),
    atom(3, 2),
    /Version 3.*example\.com\/3|example\.com\/3.*Version 3/,
  ],
  ["targets", "text/plain", metrics(1), metrics(0), /job=db"?: 1 → 0/],
])(
  "the probes page's line for %s arms, and its wake says the news",
  async (name, type, before, after, news) => {
    const { app, line, show } = await world(name);
    show(before, type);
    expect(await app.ctl(...line)).toMatchObject({ code: 0 });
    expect((await app.ctl("run", "--once", name)).stdout).not.toContain("CHANGE");
    show(after, type);
    const wakes = (await app.ctl("run", "--once", name, "--now")).stdout
      .split("\n")
      .filter((text) => text.startsWith("CHANGE"));
    expect(wakes).toEqual([expect.stringMatching(news)]);
  },
);

test("its line for a log gives the cause from tomorrow's file, and no secret", async () => {
  const { app, line } = await world("errors");
  app.write("logs/app-1.log", "ERROR old\n");
  expect(await app.ctl(...line)).toMatchObject({ code: 0 });
  await app.ctl("run", "--once", "errors");
  const trace = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: s3cr3t-t0ken-value';
  app.write("logs/app-2.log", `ERROR job failed\n${trace}\nINFO next\n`);
  expect((await app.ctl("run", "--once", "errors", "--now")).stdout).toMatch(
    /app-2\.log: ERROR job failed.*KeyError: \*\*\*/,
  );
});

test.each([
  ["success", 0],
  ["failure", 1],
])("its line for a GitHub run that ends in %s exits %i", async (conclusion, code) => {
  const { app, line, show } = await world("until");
  show({ status: "completed", conclusion, log: "s3cr3t-t0ken-value" });
  const ended = await app.ctl(...line);
  expect(ended).toMatchObject({ code, stdout: expect.stringContaining(conclusion) });
  expect(ended.stdout).not.toContain("s3cr3t");
});

test.each([
  [["--feed", "--select", "json"], '"feed" does not go with "select"'],
  [["--pages", "2"], '"pages" is for a url'],
  [["--healthy", "certificateDaysLeft > 3"], "names certificateDaysLeft"],
  [["--css", "main >>> p["], "main >>> p["],
])("%j on a file is refused, with the cause", async (flags, cause) => {
  const refused = await project().ctl("arm", "x", "--file", "x", ...flags);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
