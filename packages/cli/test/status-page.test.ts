import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { disarmWatch } from "@watch/runtime";
import { BOOKKEEPING, BOOKKEEPING_COPY } from "@watch/runtime/internal";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { list } from "../src/operations/ping.ts";
import { openProject } from "../src/operations/project.ts";
import { servePage } from "../src/page/serve.ts";
import { eventually, project } from "./project.ts";
import { ASK, asking, busy, LONG_RULE, live, troubledDeploy } from "./status-page-data.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

async function serve(app, ...flags) {
  const server = app.start("status", "--serve", ...flags);
  await eventually(() => expect(server.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\n$/));
  return { server, url: server.stdout.trim() };
}

async function serveHere(opened, allowAnswers = false) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  return (await servePage(opened, { allowAnswers, signal: stop.signal })).url;
}

function copies(app, name, amount) {
  const home = join(app.dir, ".kit/watch");
  const book = JSON.parse(app.read(`.kit/watch/${name}/${BOOKKEEPING}`));
  for (let copy = 0; copy < amount; copy++) {
    const watch = `${name}-${copy}`;
    cpSync(join(home, name), join(home, watch), { recursive: true });
    app.write(`.kit/watch/${watch}/${BOOKKEEPING}`, JSON.stringify({ ...book, watch }));
  }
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

test("a refresh of 100 watches is under 500 KB, and reads only the journals that are open or have news", async () => {
  const app = project();
  const flaps = Array.from({ length: 60 }, (_, at) => [`state ${at}`, 20]);
  await live(app.dir, "api", flaps);
  copies(app, "api", 99);
  const opened = openProject({ dir: app.dir });
  const reads = [];
  const read = (watch, log) => {
    reads.push(watch);
    return opened.store.read(watch, log);
  };
  const url = await serveHere({ ...opened, store: { ...opened.store, read } });
  const refresh = async (open = "") => {
    reads.length = 0;
    return (await fetch(`${url}?open=${open}`)).text();
  };
  await refresh();

  expect(Buffer.byteLength(await refresh())).toBeLessThan(500_000);
  expect(reads).toEqual([]);
  expect((await refresh("api-7")).match(/Timeline as text/g)).toHaveLength(1);
  expect(reads).toEqual(["api-7"]);
  await disarmWatch("api", opened);
  await refresh();
  expect(reads).toEqual(["api"]);
});

test("only the page's own requests answer, and only with --allow-answers", async () => {
  const app = project();
  const { ask } = await asking(app, "release");
  const id = await ask({ key: "ship", ...ASK });
  const { url } = await serve(app, "--allow-answers");
  const token = /data-token="([^"]+)"/.exec(await (await fetch(url)).text())[1];
  const own = { origin: new URL(url).origin, "x-watch-token": token };
  const post = (headers, wish = {}, to = url) =>
    new Promise((resolve) =>
      request(`${to}pings`, { method: "POST", headers }, (response) =>
        resolve(response.resume().statusCode),
      ).end(JSON.stringify({ verb: "answer", watch: "release", id, option: 0, ...wish })),
    );
  const readOnly = await serveHere(openProject({ dir: app.dir }));
  expect(await (await fetch(readOnly)).text()).not.toMatch(/<button|<textarea/);
  expect(await post({ ...own, origin: new URL(readOnly).origin }, {}, readOnly)).toBe(405);
  expect(await post({ ...own, origin: "http://localhost:1" })).toBe(403);
  expect(await post({ "x-watch-token": token })).toBe(403);
  expect(await post({ origin: own.origin })).toBe(403);
  expect(await post({ ...own, "x-watch-token": "0".repeat(token.length) })).toBe(403);
  expect(await post({ ...own, host: "site.test", origin: "http://site.test" })).toBe(403);
  expect(await post(own, { verb: "disarm" })).toBe(400);
  expect(await post(own, { text: "x".repeat(40_000) })).toBe(413);
  expect(await post(own, { option: 9 })).toBe(409);

  const { stdout } = await app.ctl("ping", "list", "release");
  for (const part of [ASK.title, ASK.ask, ASK.stakes, ...ASK.options, "the load balancer"])
    expect(stdout).toContain(part);
  expect([await post(own), await post(own, { option: 1 })]).toEqual([200, 409]);
  expect(JSON.stringify(app.files())).not.toContain(token);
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
    page.on("request", (sent) => requests.push(sent.url().replace("?open=deploy", "")));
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
    copies(app, "api", 198);
    const page = await written(app, await phone());
    expect(await page.locator(".watch:not([open])").count()).toBe(200);
    expect(await page.locator("h1").innerText()).toBe("1 watch needs attention");
    expect(app.read("status.html").length).toBeLessThan(1_500_000);
    for (const key of ["Tab", "Enter", "Tab", "Space"]) await page.keyboard.press(key);
    expect(await page.locator(".watch[open]").innerText()).toMatch(/zone.*Nothing is polling.*At first/s);
    expect(await width(page)).toBe(375);
  });

  const rowOf = (page, name) => page.locator(`[id="watch:${name}"]`);

  test("a busy page says what changed, what was done and what is wrong", async () => {
    const [app, page] = [project(), await phone()];
    await busy(app);
    await page.goto(await serveHere(openProject({ dir: app.dir })));
    const glance = (name) => rowOf(page, name).locator("> summary").innerText();
    const panel = (name, title) => rowOf(page, name).locator(`[data-key="${title}"]`).textContent();

    for (const [name, change] of Object.entries({
      site: /200 → .*503/,
      backup: /exit.* 0 → .*1/,
      errors: /FATAL out of memory/,
      manifest: /alpha.* → .*omega/,
      cluster: /disk: fine → full/,
      pods: /pods\[web-2\]: Running → Crashed/,
    })) {
      expect(await glance(name)).toMatch(new RegExp(`${change.source}.* · .*(ago|now)`));
      expect(await glance(name)).not.toContain("(empty)");
    }
    expect(await rowOf(page, "site").locator(".state .bad, .strip .unhealthy").count()).toBeGreaterThan(1);

    expect(await glance("database")).toMatch(/critical.*The replica has stopped/s);
    expect(await glance("mailer")).toMatch(/handler failing.*SMTP refused/s);
    for (const name of ["database", "mailer"])
      expect(await rowOf(page, name).locator(".health.bad").count()).toBe(1);
    expect(await page.title()).toBe("3 watches need attention · watch");

    const time = String.raw`\s*\d{4}-\d\d-\d\d \d\d:\d\d UTC`;
    for (const line of [
      `done\\s*restart${time}`,
      `failed\\s*flush${time}.*cache is locked`,
      `refused\\s*rollback${time}`,
    ])
      expect(await panel("worker", "Actions")).toMatch(new RegExp(line));
    expect(await panel("worker", "Answered or closed")).toMatch(
      new RegExp(`The queue is stuck.*Resolved at${time}`),
    );

    expect(await rowOf(page, "rules").locator(".tag.firm").count()).toBe(35);
    expect(await panel("rules", "Ledger")).toContain(LONG_RULE);
    expect(await panel("flapper", "Timeline")).toMatch(/Repeat25 times with no wake.*Wakestate: DOWN → UP/s);
    expect(await page.locator("main").textContent()).not.toMatch(/served|marker/);
    expect(await width(page)).toBe(375);
  });

  test("an ask is shown whole, is answered from the page, and then says how it ended", async () => {
    const [app, page] = [project(), await phone()];
    const [release, old] = [await asking(app, "release"), await asking(app, "old")];
    await release.ask({ key: "late", ask: "Renew it?", expiresIn: "1m" }, { minutesAgo: 5 });
    const id = await release.ask({ key: "ship", ...ASK });
    await old.ask({ key: "keep", ask: "Keep it?" });
    await old.disarm();
    const opened = openProject({ dir: app.dir });
    await page.clock.install();
    await page.goto(`${await serveHere(opened, true)}#show:release`);
    const row = rowOf(page, "release");
    const press = async (name, receipt) => {
      await row.getByRole("button", { name }).click();
      await page.locator("#receipt", { hasText: receipt }).waitFor();
    };

    const shown = await row.locator(".ping").innerText();
    for (const part of [ASK.title, ASK.ask, ASK.stakes, ...ASK.options, "error rate: 4.2%", "Answer by"])
      expect(shown).toContain(part);
    expect(await page.title()).toBe("1 ask waits on you · watch");
    expect(await width(page)).toBe(375);

    await press("Acknowledge", "Acknowledged");
    await press("Mute for an hour", "Muted");
    await row.getByRole("button", { name: "Unmute" }).waitFor();
    expect(await list(opened, "release")).toMatchObject({
      mutes: [{ key: null }],
      openPings: [{}, { id, acknowledged: true }],
    });

    await row.locator("textarea").fill("half a tho");
    await release.ask({ key: "down", report: "It is down.", severity: "critical" });
    await eventually(async () => {
      await page.clock.fastForward(5000);
      expect(await row.getAttribute("data-group")).toBe("Needs attention");
    });
    await page.keyboard.type("ught");
    expect(await row.locator("textarea").inputValue()).toBe("half a thought");

    await press(ASK.options[1], "Counted");
    await row.getByText(`Someone on the status page answered "${ASK.options[1]}"`).waitFor();
    expect(await row.textContent()).toMatch(/Renew it\?It expired/);
    expect(await rowOf(page, "old").textContent()).toMatch(/Keep it\?It (is|was) (closed|withdrawn)/);
    expect(await page.locator(".tiles").innerText()).toMatch(/Open asks\s+0/);
  });

  test("among 100 watches, a filter and a link find one, and the scroll holds when a row moves", async () => {
    const [app, page] = [project(), await phone()];
    await healthy(app, "api");
    copies(app, "api", 99);
    await page.clock.install();
    await page.goto(await serveHere(openProject({ dir: app.dir })));

    await page.keyboard.type("/api-42");
    expect(await page.locator(".watch:visible h3").allTextContents()).toEqual(["api-42"]);
    await page.getByRole("link", { name: "Link to api-42" }).click();
    await rowOf(page, "api-42").getByText("Timeline as text").waitFor();
    expect(page.url()).toMatch(/#show:api-42$/);
    await page.getByRole("searchbox").fill("");

    await rowOf(page, "api-70").evaluate((row) => row.scrollIntoView());
    await page.evaluate(() => scrollBy(0, 5));
    const top = async () => (await rowOf(page, "api-71").boundingBox()).y;
    const before = await top();
    for (const file of [BOOKKEEPING, BOOKKEEPING_COPY]) app.write(`.kit/watch/api-70/${file}`, "torn");
    await eventually(async () => {
      await page.clock.fastForward(5000);
      expect(await rowOf(page, "api-70").getAttribute("data-group")).toBe("Needs attention");
    });
    expect(await top()).toBeCloseTo(before, -0.5);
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
