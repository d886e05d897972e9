import { once } from "node:events";
import { createServer } from "node:http";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { poll } from "../probe.ts";
import { http } from "./http.ts";

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), undefined);
  }
});
afterEach(() => vi.unstubAllEnvs());

async function serve(handle) {
  const seen = [];
  const server = createServer((request, response) => handle(response, request, seen.push(request)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen, server };
}
const readOf = async (body, headers = {}, status = 200) =>
  poll(http((await serve((response) => response.writeHead(status, headers).end(body))).url));
const readAt = (probe, now) => probe.read({ now, signal: new AbortController().signal });

test("any status is a reading, decoded by its charset", async () => {
  const type = { "content-type": "text/plain; charset=koi8-r" };
  expect(await readOf(Buffer.from([0xc4, 13, 10, 0xc1, 10]), type, 404)).toMatchObject({
    value: "д\nа",
    status: 404,
  });
});

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["br", brotliCompressSync],
])("%s is decompressed", async (encoding, compress) => {
  expect((await readOf(compress("hello"), { "content-encoding": encoding })).value).toBe("hello");
});

test("JSON ignores key order, keeps large integers apart and limits nesting", async () => {
  expect((await readOf('{"a":1,"b":"\\"["}')).text).toBe((await readOf('{"b":"\\"[", "a":1}')).text);
  expect((await readOf("[9007199254740993, 1.5]")).value).toEqual(["9007199254740993", 1.5]);
  expect((await readOf("[".repeat(200) + "]".repeat(200))).measured).toBe(true);
  expect((await readOf("[".repeat(201) + "]".repeat(201))).error).toMatch(/200 levels/);
});

test("a bomb, an endless body, a trickle and no reply are failed polls", async () => {
  expect((await readOf(gzipSync(Buffer.alloc(17 << 20)), { "content-encoding": "gzip" })).error).toMatch(
    /16 MiB/,
  );
  const endless = await serve(function pour(response) {
    response.write(Buffer.alloc(1 << 20), (error) => error || pour(response));
  });
  expect((await poll(http(endless.url))).error).toMatch(/16 MiB/);
  const { url } = await serve((response) => response.write("a"));
  expect((await poll(http(url, { timeout: "200ms" }))).error).toMatch(/timed out/);
  const closed = await serve(() => {});
  await once(closed.server.close(), "close");
  expect((await poll(http(closed.url))).error).toMatch(/refused/);
});

test("a 304 repeats the reading with the new time", async () => {
  const { url, seen } = await serve((response, { headers }) =>
    headers["if-none-match"]
      ? response.writeHead(304).end()
      : response.writeHead(200, { etag: '"1"' }).end("[1,2]"),
  );
  const probe = http(url, { select: (body) => body.pop() });
  const first = await readAt(probe, 0);
  expect(await readAt(probe, 1000)).toEqual({ ...first, value: 2, at: "1970-01-01T00:00:01Z" });
  expect(seen[1].headers["if-none-match"]).toBe('"1"');
});

test("Retry-After holds requests, for an hour at most", async () => {
  const { url, seen } = await serve((response) => response.writeHead(429, { "retry-after": "99999" }).end());
  const probe = http(url);
  await readAt(probe, 0);
  expect((await readAt(probe, 3_599_999)).status).toBe(429);
  expect(seen).toHaveLength(1);
  await readAt(probe, 3_600_000);
  expect(seen).toHaveLength(2);
});

test("redirects are followed only within the origin, and not for ever", async () => {
  const other = await serve((response) => response.end());
  const { url } = await serve((response, { url, method }) => {
    const location = { "/a": "/b", "/loop": "/loop", "/out": other.url }[url];
    response.writeHead(location ? 302 : 200, location && { location }).end(method);
  });
  expect((await poll(http(`${url}/a`, { method: "post", body: "x" }))).value).toBe("GET");
  expect((await poll(http(`${url}/loop`))).error).toMatch(/more than 10/);
  expect((await poll(http(`${url}/out`))).error).toMatch(/another origin/);
  expect(other.seen).toEqual([]);
});

test("the proxy variables are honoured", async () => {
  const proxy = await serve((response) => response.end("proxied"));
  const probe = http((await serve((response) => response.end("direct"))).url);
  vi.stubEnv("http_proxy", proxy.url);
  expect((await poll(probe)).value).toBe("proxied");
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  expect((await poll(probe)).value).toBe("direct");
});

test("credentials are sent, and an echo of them reaches no reading", async () => {
  const { url, seen } = await serve((response, { url, headers }) =>
    response.end(JSON.stringify({ url, headers }).replaceAll("/", "\\/")),
  );
  const probe = http(`${url.replace("//", "//me:p%40ssword@")}/x?page=2&api_key=query/secret`, {
    headers: { "X-Auth": { env: "PROBE_TOKEN", prefix: "Bearer " } },
    select: (body, { text }) => [body, text],
  });
  expect((await poll(probe)).error).toMatch(/PROBE_TOKEN is not set/);
  vi.stubEnv("PROBE_TOKEN", "header/secret\n");
  const reading = await poll(probe);
  const basic = btoa("me:p@ssword");
  expect(seen[0].headers).toMatchObject({
    authorization: `Basic ${basic}`,
    "x-auth": "Bearer header/secret",
  });
  expect(reading).toMatchObject({ measured: true, source: `GET ${url}/x?page=2&api_key=***` });
  expect(JSON.stringify(reading)).not.toMatch(new RegExp(`secret|ssword|${basic}`));
});

test("a URL may come from the environment, and a bad one is refused at definition", async () => {
  vi.stubEnv("PROBE_URL", (await serve((response) => response.end("up"))).url);
  expect(await poll(http({ env: "PROBE_URL" }))).toMatchObject({ value: "up", source: "GET $PROBE_URL" });
  expect(() => http("example.com/status")).toThrow(/not an HTTP URL/);
});

test("a POST redirected as a GET leaves its content headers behind", async () => {
  const { url, seen } = await serve((response, _, n) =>
    response.writeHead(n === 1 ? 303 : 200, { location: "/b" }).end(),
  );
  const headers = { "content-type": "text/plain", "content-length": "2" };
  expect((await poll(http(url, { method: "POST", body: "hi", headers }))).status).toBe(200);
  expect(seen.map((request) => request.headers["content-type"])).toEqual(["text/plain", undefined]);
});

test("a Retry-After date that names no zone is in UTC", async () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  const headers = { date: "Thu, 01 Jan 2026 00:00:00 GMT", "retry-after": "Thu Jan  1 00:01:00 2026" };
  const { url, seen } = await serve((response) => response.writeHead(503, headers).end());
  const probe = http(url);
  for (const now of [0, 59_000]) await readAt(probe, now);
  expect(seen).toHaveLength(1);
  await readAt(probe, 60_000);
  expect(seen).toHaveLength(2);
});

test("connections are kept to at most 256 origins, and the rest are still polled", async () => {
  const sites = await Promise.all(Array.from({ length: 300 }, () => serve((response) => response.end("up"))));
  for (const { url } of sites) expect((await poll(http(url))).value).toBe("up");
  const kept = sites.filter(({ seen: [request] }) => request.headers.connection === "keep-alive");
  expect(kept.length).toBeGreaterThan(100);
  expect(kept.length).toBeLessThanOrEqual(256);
});

test("an address from the environment stays as it was at the first poll", async () => {
  const probe = http({ env: "PROBE_URL" });
  for (const body of ["first", "second"]) {
    vi.stubEnv("PROBE_URL", (await serve((response) => response.end(body))).url);
    expect((await poll(probe)).value).toBe("first");
  }
});
