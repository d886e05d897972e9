import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { eventually, project } from "./project.ts";

async function serve(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

test("one line arms a noisy site that is down, and pings when it heals and when it breaks", async () => {
  const pings = [];
  const phone = await serve(async (request, response) => {
    pings.push((await request.toArray()).join(""));
    response.end(JSON.stringify({ id: `m${pings.length}`, event: "message" }));
  });
  let [status, requests] = [0, 0];
  const url = await serve((request, response) =>
    status ? response.writeHead(status).end(`request ${requests++}`) : request.socket.destroy(),
  );
  const app = project({ NTFY_URL: `${phone}topic` });
  app.write("app.log", "");
  const line = ["site", "--url", url, "--healthy", "status == 200", "--sink", "ntfy:NTFY_URL"];
  const more = ["--log", "app.log", "--match", "ERROR", "--every", "0.05", "--wake-cost", "1ms"];
  const armed = await app.json("arm", ...line, ...more);
  expect(armed).toMatchObject({ armed: true });
  expect(armed.findings).toContainEqual(expect.objectContaining({ level: "warn", check: "site" }));
  expect(JSON.parse(app.read("watches/site.watch.json"))).toMatchObject({
    checks: { site: { url, healthy: "status == 200" }, "site-log": { log: "app.log", match: "ERROR" } },
    bounds: { wakeCost: "1ms" },
  });

  const run = app.start("run", "--json");
  await eventually(() => expect(pings).toEqual([expect.stringContaining("cannot be measured")]));
  status = 200;
  await eventually(() => expect(pings[1]).toContain("status 200"));
  await eventually(() => expect(requests).toBeGreaterThan(10));
  status = 503;
  await eventually(() => expect(pings[2]).toContain("status 503"));
  await run.end();
  expect([pings.length, run.lines().filter(({ wake }) => wake).length]).toEqual([3, 3]);
});
