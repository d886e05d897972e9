// The manual's picture of the status page. To take it again:
// REDRAW=1 npx vitest run packages/cli/test/status-picture
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromFunction } from "@watch/probe";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../src/operations/project.ts";
import { servePage } from "../src/page/serve.ts";
import { project } from "./project.ts";
import { ASK, live } from "./status-page-data.ts";

const PICTURE = fileURLToPath(new URL("../../../docs/images/status.png", import.meta.url));
const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

/** A watch whose one check takes each state for an hour. */
function hourly(app, name, states, healthy) {
  const began = Date.now() - states.length * 3_600_000;
  const read = ({ now }) => states[Math.floor((now - began) / 3_600_000)] ?? states.at(-1);
  return live(app.dir, name, [["", states.length * 60]], {
    checks: { state: fromFunction(read, { healthy }) },
  });
}

test.skipIf(!executablePath)("the pictured page has what its caption says (needs Chromium)", async () => {
  const app = project();
  const hours = (state, count) => Array(count).fill(state);
  const isUp = (state) => state === "up";
  await hourly(app, "shop", [...hours("up", 21), ...hours("down", 3)], isUp);
  await hourly(app, "api", [...hours("up", 9), "down", ...hours("up", 14)], isUp);
  await hourly(app, "deploy", [...hours("READY", 14), ...hours("BUILDING", 2), ...hours("READY", 8)]);
  // The page offers buttons only for a watch whose runbook it can find.
  app.write("watches/release.watch.json", '{ "checks": { "state": { "command": "true" } } }');
  const steps = [
    ["v41", 900],
    ["canary", 200],
    ["v41", 200],
    ["canary", 90],
    ["failing", 25],
  ];
  await live(app.dir, "release", steps, {
    standing: [{ class: "prohibition", key: "keep-orders", text: "Never restore the orders database." }],
    sinks: [{ name: "chat", send() {} }],
    act({ board: { state }, ping }) {
      const evidence = [{ subject: "error rate", value: "4.2%", source: "the load balancer" }];
      const options = ["Roll back", "Hold it", "Carry on"];
      if (state.value === "failing") ping({ key: "canary", ...ASK, options, evidence });
    },
  });

  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const { url } = await servePage(openProject({ dir: app.dir }), { allowAnswers: true, signal: stop.signal });
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1120, height: 600 } });
  await page.goto(url);
  await page.locator(".watch > summary", { hasText: "release" }).click();
  await page.getByRole("button", { name: "Roll back" }).waitFor();
  await page.mouse.move(0, 0);

  expect(await page.locator("h1").innerText()).toBe("1 watch needs attention");
  expect(await page.locator(".watch").count()).toBe(4);
  if (process.env.REDRAW) await page.screenshot({ path: PICTURE, fullPage: true });
});
