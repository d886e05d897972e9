import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually, project } from "./project.ts";
import { live, troubledDeploy } from "./status-page-data.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

async function serve(app, ...flags) {
  const server = app.start("status", "--serve", ...flags);
  await eventually(() => expect(server.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\n$/));
  return { server, url: server.stdout.trim() };
}

const healthy = (app, name) => live(app.dir, name, [["UP", 20]]);
const dead = (app, name) => live(app.dir, name, [["UP", 20]], { endedAgo: 120 });

test("serves metrics and health, and changes no byte of the store", async () => {
  const app = project();
  await troubledDeploy(app.dir, { send: () => Promise.reject(new Error("down")) });
  const { url, server } = await serve(app);
  expect((await fetch(`${url}health`)).status).toBe(200);
  await dead(app, "backup");
  const before = app.files();

  const health = await fetch(`${url}health`);
  expect([health.status, await health.json()]).toEqual([
    503,
    { ok: false, attention: [{ name: "backup", health: "dead" }] },
  ]);
  const metrics = await (await fetch(`${url}metrics`)).text();
  for (const sample of [
    'watch_health{watch="backup",health="dead"} 1',
    'watch_needs_attention{watch="deploy"} 0',
    'watch_polls_total{watch="backup"} 3',
    'watch_wakes_total{watch="backup"} 0',
    'watch_budget_left{watch="backup"} 12',
    'watch_open_asks{watch="deploy"} 1',
    'watch_undelivered_pings{watch="deploy"} 1',
    'watch_measurement_known{watch="backup",measurement="trust"} 0',
  ])
    expect(metrics.split("\n")).toContain(sample);
  expect(metrics).toMatch(/^watch_last_poll_timestamp_seconds\{watch="deploy"\} \d{10}/m);
  expect(await (await fetch(url)).text()).toMatch(/Undelivered pings.*[1-9] suppressed repeat/s);
  expect(await server.end()).toBe(0);
  expect(app.files()).toEqual(before);
});

test("refuses a foreign Host, other methods, other paths and a port in use", async () => {
  const app = project();
  const { url } = await serve(app);
  const codeFor = (options) =>
    new Promise((resolve) =>
      request(url, options, (response) => resolve(response.resume().statusCode)).end(),
    );
  expect(await codeFor({ headers: { host: "localhost.example.com" } })).toBe(403);
  expect(await codeFor({ headers: { host: "localhost:8000" }, method: "HEAD" })).toBe(200);
  expect(await codeFor({ method: "POST" })).toBe(405);
  expect(await codeFor({ path: "/ledger.md" })).toBe(404);
  const second = await app.ctl("status", "--serve", "--port", new URL(url).port);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("--port") });
});

test("the file is private even where it replaces another, and a wrong path is explained", async () => {
  const app = project();
  app.write("status.html", "old");
  expect(await app.ctl("status", "--html", "status.html")).toMatchObject({ code: 0 });
  expect(statSync(join(app.dir, "status.html")).mode & 0o777).toBe(0o600);
  const wrong = await app.ctl("status", "--html", "missing/status.html");
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("Cannot write") });
  expect(readdirSync(app.dir).sort()).toEqual(["node_modules", "status.html"]);
});

describe.skipIf(!executablePath)("in Chromium (skipped where it is not on PATH)", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  async function phone() {
    const page = await browser.newPage({ viewport: { width: 375, height: 600 } });
    onTestFinished(() => page.close());
    return page;
  }
  async function written(app, page) {
    await app.ctl("status", "--html", "status.html");
    await page.goto(pathToFileURL(join(app.dir, "status.html")).href);
    return page;
  }
  const width = (page) => page.evaluate(() => document.documentElement.scrollWidth);

  test("hostile text is shown as text, requests nothing and does not widen a phone", async () => {
    const [app, page] = [project(), await phone()];
    const hostile = `"'></title></svg><img src=/x onerror=ran=1><script>ran=1</script>`;
    await troubledDeploy(app.dir, { failure: hostile + "W".repeat(200), rule: `Never ${hostile}` });
    const [requests, complaints] = [[], []];
    page.on("request", (sent) => requests.push(sent.url()));
    page.on("console", (message) => complaints.push(message.text()));
    const { url } = await serve(app);
    for (const open of [() => written(app, page), () => page.goto(url)]) {
      await open();
      await page.getByText("Timeline as text").click();
      expect(await page.locator(".events").innerText()).toContain(hostile);
      expect(await page.locator(".columns li").first().innerText()).toContain(`Never ${hostile}`);
      expect(await page.locator("img, main script").count()).toBe(0);
      expect(await page.evaluate(() => window.ran)).toBeUndefined();
      expect(await width(page)).toBe(375);
    }
    expect([...new Set(requests)]).toEqual([expect.stringMatching(/status\.html$/), url]);
    expect(complaints).toEqual([]);
  });

  test("with no watches it says how to arm one", async () => {
    const page = await written(project(), await phone());
    expect(await page.locator("main").innerText()).toContain("watchctl arm");
    expect(await width(page)).toBe(375);
  });

  test("200 watches are a row each, trouble first, and open from the keyboard", async () => {
    const app = project();
    await healthy(app, "api");
    await dead(app, "zone");
    const home = join(app.dir, ".kit/watch");
    for (let copy = 0; copy < 198; copy++)
      cpSync(join(home, "api"), join(home, `api-${copy}`), { recursive: true });
    const page = await written(app, await phone());
    expect(await page.locator(".watch:not([open])").count()).toBe(200);
    expect(await page.locator("h1").innerText()).toBe("1 watch needs attention");
    expect(app.read("status.html").length).toBeLessThan(1_500_000);
    for (const key of ["Tab", "Enter", "Tab", "Space"]) await page.keyboard.press(key);
    expect(await page.locator(".watch[open]").innerText()).toMatch(/zone.*Nothing is polling.*At first/s);
    expect(await width(page)).toBe(375);
  });

  test("a refresh keeps the reader's place, focus and sections, and a lost server is shown", async () => {
    const [app, page] = [project(), await phone()];
    for (const name of ["api", "web"]) await healthy(app, name);
    const { url, server } = await serve(app);
    await page.clock.install();
    await page.goto(url);
    await page.getByRole("heading", { name: "web" }).click();
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await page.evaluate(() => scrollTo(0, 500));
    const focus = () =>
      page.evaluate(() => {
        const {
          parentElement: { id, open },
        } = document.activeElement;
        return { id, open, top: document.activeElement.getBoundingClientRect().top };
      });
    const before = await focus();
    const comesToSay = (selector, words) =>
      eventually(async () => {
        await page.clock.fastForward(5000);
        expect(await page.locator(selector).textContent()).toMatch(words);
      });

    await dead(app, "backup");
    await comesToSay("h1", "1 watch needs attention");
    expect(await focus()).toEqual({ id: "events:web", open: true, top: expect.closeTo(before.top, -0.5) });
    await server.end();
    await comesToSay("#connection", "Lost the server");
    await serve(app, "--port", new URL(url).port);
    await comesToSay("#connection", /^$/);
  });
});
