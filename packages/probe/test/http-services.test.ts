import { once } from "node:events";
import { createServer } from "node:http";
import { toReading } from "@watch/core";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { each } from "../src/each.ts";
import { createGate } from "../src/gate/gate.ts";
import { observe } from "../src/gate/observe.ts";
import { decideUntil, noProgress } from "../src/modes/until.ts";
import { http } from "../src/node/http.ts";
import { celSelect } from "../src/patterns/cel.ts";

const MINUTE = 60_000;
const HTML = { "content-type": "text/html" };

beforeEach(() => {
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** `answer` gives a body, or a status, headers and a body. */
async function serve(answer) {
  const seen = [];
  const server = createServer((request, response) => {
    const given = answer(request, seen.push(request));
    const [status, headers, body] = Array.isArray(given) ? given : [200, {}, given];
    response.sendDate = false;
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}
const read = (probe, now = 0) => probe.read({ now, signal: new AbortController().signal });
const readOf = async (answer, options) => read(http((await serve(() => answer)).url, options));

/** The wakes of a poll each minute. */
async function wakesOf(probe, minutes, gate = createGate()) {
  const wakes = [];
  for (let minute = 0; minute < minutes; minute++) {
    const seen = observe(gate, { site: await read(probe, minute * MINUTE) }, minute * MINUTE);
    gate = seen.gate;
    if (seen.wake) wakes.push({ minute, ...seen.wake });
  }
  return wakes;
}

/** A gate as the first release stored it. */
async function storedGate(value, status) {
  const { edition, ...gate } = observe(createGate(), { site: await toReading(value, { status }) }, 0).gate;
  return gate;
}

describe("an error page", () => {
  const page = (n) => `<html><body>Bad gateway. Request ${n}</body></html>`;

  test.each([
    [502, HTML],
    [429, HTML],
    [503, {}],
  ])(
    "with status %i and a new id at each poll wakes once, and again when the site is back",
    async (status, type) => {
      const { url } = await serve((_, n) => (n === 1 ? "old" : n < 20 ? [status, type, page(n)] : "new"));
      expect(await wakesOf(http(url), 25)).toMatchObject([{ minute: 1 }, { minute: 19 }]);
    },
  );

  test("that the first release stored is no news", async () => {
    const { url } = await serve((_, n) => [502, HTML, page(n)]);
    expect(await wakesOf(http(url), 3, await storedGate(page(0), 502))).toEqual([]);
    expect(await wakesOf(http(url), 3, await storedGate(page(0), 500))).toHaveLength(1);
  });

  test("is not JSON, nor a 404, whose changes still wake", async () => {
    for (const answer of [(n) => [503, HTML, `{"down":${n}}`], (n) => [404, HTML, page(n)]]) {
      const { url } = await serve((_, n) => answer(n));
      expect(await wakesOf(http(url), 3)).toHaveLength(2);
    }
  });

  test("that select cannot read is told by its status", async () => {
    const { error } = await readOf([502, HTML, page(1)], { select: celSelect("json.state") });
    expect(error).toBe("The server answered 502 with an error page.");
  });
});

test("with expect, any other status is a failed poll", async () => {
  expect(await readOf([404, {}, "gone"], { expect: "2xx,404" })).toMatchObject({
    value: "gone",
    status: 404,
  });
  expect((await readOf([401, {}, "Bad credentials"], { expect: 200 })).error).toBe(
    "The server answered 401, and 200 was expected. It said: Bad credentials",
  );
  expect(() => http("http://127.0.0.1", { expect: "ok" })).toThrow(/names no code/);
});

test("with redirects off, the 3xx is the reading", async () => {
  const select = celSelect("[headers.location, certificateExpiresAt]");
  expect(await readOf([302, { location: "/login" }], { redirects: false, select })).toMatchObject({
    status: 302,
    value: ["/login", null],
  });
});

describe("pages", () => {
  /** Serves `bodies` as they stand, with ETags. Like some servers, it leaves the links out of a 304. */
  const paged = (bodies) =>
    serve(({ url, headers }) => {
      const number = Number(/page=(\d+)/.exec(url)?.[1] ?? 1);
      const body = bodies[number - 1] ?? [404, {}, ""];
      if (Array.isArray(body)) return body;
      const etag = `"${btoa(body.slice(0, 99))}"`;
      if (headers["if-none-match"] === etag) return [304, {}];
      const link = `</?page=1>; rel="first"; title="a, next", <?ids=1,2&page=${number + 1}>; rel="next"`;
      return [200, { etag, ...(number < bodies.length && { link }) }, body];
    });
  const readPages = async (bodies, pages = 5) => read(http((await paged(bodies)).url, { pages }));

  test.each([
    [
      ["[1,[2]]", "[9007199254740993]", "[]"],
      [1, [2], "9007199254740993"],
    ],
    [
      ['{"total_count":2,"check_runs":[1]}', '{"total_count":2,"check_runs":[2]}'],
      { total_count: 2, check_runs: [1, 2] },
    ],
    [["a\nb\n", "c\n"], "a\nb\nc"],
    [['{"a":[],"b":[]}'], { a: [], b: [] }],
  ])("%j are joined", async (bodies, value) => {
    expect((await readPages(bodies, bodies.length)).value).toEqual(value);
  });

  test("a failing item on page 2 is seen, and without pages there is a warning", async () => {
    const { url } = await paged(['[{"id":1,"ok":true}]', '[{"id":2,"ok":false}]']);
    const set = (options) => read(each(http(url, options), { key: ({ id }) => id, healthy: ({ ok }) => ok }));
    const whole = await set({ pages: 2 });
    expect([whole.healthy, whole.warnings]).toEqual([false, undefined]);
    expect((await set({})).warnings).toEqual([expect.stringContaining("--pages")]);
  });

  test.each([
    [["[1]", "[2]", [500, {}, "[]"], "[4]", "[5]"], /Page 3 answered 500/],
    [["[1]", [200, { link: "</>; rel=next" }, "[2]"]], /pages loop/],
    [Array(6).fill("[1]"), /more than 5 pages/],
    [Array(3).fill("x".repeat(6 << 20)), /16 MiB/],
    [["[1]", "<html>Sign in</html>"], /Page 2 cannot be joined/],
    [['{"a":[],"b":[]}', '{"a":[],"b":[]}'], /Page 1 cannot be joined/],
    [["[1]", [403, { "retry-after": "60" }]], /Page 2 .*rate limit/],
  ])("a list that is not whole is a failed poll (%#)", async (bodies, error) => {
    expect((await readPages(bodies)).error).toMatch(error);
  });

  test("a link to another origin is not followed", async () => {
    const other = await serve(() => "[]");
    const { error } = await readPages([[200, { link: `<${other.url}>; rel="next"` }, "[1]"]]);
    expect(error).toMatch(/another origin/);
    expect(other.seen).toEqual([]);
  });

  test("an ETag hides no change on a later page, and no page that comes or goes", async () => {
    const bodies = ["[1]", "[2]"];
    const { url, seen } = await paged(bodies);
    const probe = http(url, { pages: 5 });
    await read(probe);
    bodies[1] = "[3]";
    expect((await read(probe)).value).toEqual([1, 3]);
    expect(seen[2].headers["if-none-match"]).toBeDefined();
    bodies.push("[4]");
    expect((await read(probe)).value).toEqual([1, 3, 4]);
    bodies.pop();
    await read(probe);
    expect((await read(probe)).value).toEqual([1, 3]);
  });
});

describe("a server's wait", () => {
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000600" };
  const start = 1_800_000_000_000;

  test.each([
    [403, spent],
    [429, spent],
    [403, { "retry-after": "600" }],
    [403, { ...spent, "x-ratelimit-reset": "600" }],
    [403, { ...spent, "x-ratelimit-reset": "1700000600", date: new Date(1.7e12).toUTCString() }],
  ])("a %i with %j gives no value, and no request until its time", async (status, headers) => {
    const { url, seen } = await serve((_, n) => (n === 1 ? [status, headers, "{}"] : "back"));
    const probe = http(url);
    for (const now of [start, start + 599_999]) {
      const reading = await read(probe, now);
      expect(reading.error).toMatch(/rate limit.*until 2027-01-15T08:10:00Z/);
      expect(decideUntil(noProgress, reading, { holds: () => true }).verdict.verdict).toBe("blocked");
    }
    expect(seen).toHaveLength(1);
    expect((await read(probe, start + 600_000)).value).toBe("back");
  });

  test("a 200 that used the last request is a value, and so is a 403 with requests left", async () => {
    expect((await readOf([200, spent, "fine"])).value).toBe("fine");
    expect((await readOf([403, { ...spent, "x-ratelimit-remaining": "9" }, "no"])).value).toBe("no");
  });

  const maintenance = [503, { "retry-after": "600" }, "maintenance"];

  test("a reused reply keeps its own time, and is no poll of until", async () => {
    const probe = http((await serve(() => maintenance)).url);
    const [first, again] = [await read(probe, 0), await read(probe, MINUTE)];
    expect(again).toEqual({ ...first, reused: true });
    const goal = { holds: () => false, maxPolls: 2 };
    const { progress } = decideUntil(noProgress, first, goal);
    expect(decideUntil(progress, again, goal)).toEqual({ progress });
    expect(observe(createGate(), { site: again }, MINUTE).journal).toMatchObject([{ event: "baseline" }]);
  });

  test("a reused reply counts toward neither confirm nor dryStop", async () => {
    const { url } = await serve((_, n) => (n === 1 ? "up" : maintenance));
    expect(await wakesOf(http(url), 15, createGate({ confirm: "2m" }))).toMatchObject([{ minute: 11 }]);
    expect(await wakesOf(http(url), 25, createGate({ dryStop: 2 }))).toMatchObject([
      { minute: 20, event: "ended" },
    ]);
  });
});

describe("a body", () => {
  const bytes = (text) => Buffer.from(text, "latin1");

  test.each([
    ["text/html", '<meta charset="windows-1251">\xc4\xe0', "Да"],
    ["text/html", '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">\x93\xfa', "日"],
    ["text/html", '<meta charset="iso-2022-jp">\x1b$BF|\x1b(B', "日"],
    ["application/rss+xml", '<?xml version="1.0" encoding="KOI8-R"?><a>\xc4', "д"],
    ["text/html; charset=koi8-r", '<meta charset="windows-1251">\xc4', "д"],
    ["text/plain; charset=iso-8859-16", "\xaa", "Ș"],
    ["text/html", "<p>\xc3\xa9", "é"],
    ["text/html", "<p>\xe9", "é"],
    ["text/plain", 'Write <meta charset="koi8-r"> \xc3\xa9', " é"],
  ])("of %s is read in the charset that it declares (%#)", async (type, body, end) => {
    const { value } = await readOf([200, { "content-type": type }, bytes(body)]);
    expect(value.slice(-end.length)).toBe(end);
  });

  test.each([
    ['<html><meta charset="koi8-r">\xc4', /д$/],
    ["\x89PNG\0\0\0", /^binary data, 7 bytes, sha256 /],
    ["copy 10%\rcopy 90%\ndone", /^copy 90%\ndone$/],
  ])("%j is read rightly, and is no news to a watch that the first release stored", async (body, value) => {
    const { url } = await serve(() => bytes(body));
    const former = body.replace("\x89", "‰");
    expect((await read(http(url))).value).toMatch(value);
    expect(await wakesOf(http(url), 2, await storedGate(former, 200))).toEqual([]);
    const select = (text) => `${text}!`;
    expect(await wakesOf(http(url, { select }), 2, await storedGate(select(former), 200))).toEqual([]);
  });
});

describe("a parameter that only looks like a secret", () => {
  const search = async (body) =>
    http(`${(await serve(() => body)).url}/?keyword=error&projectKey=OPSX&token=abcd1234`);
  /** A gate as the first release stored it, which hid all three values. */
  const stored = async () => {
    const site = await toReading("*** in *** for ***", { status: 200 });
    return { ...observe(createGate(), { site }, 0).gate, edition: undefined };
  };

  test("leaves the body and the source untouched, while a real one is hidden", async () => {
    expect(await read(await search("error in OPSX for abcd1234"))).toMatchObject({
      value: "error in OPSX for ***",
      source: expect.stringContaining("?keyword=error&projectKey=OPSX&token=***"),
    });
  });

  test.each([
    ["error in OPSX for abcd1234", 0],
    ["fine in OPSX for abcd1234", 1],
  ])("reads %j after an upgrade with %i wakes", async (body, wakes) => {
    expect(await wakesOf(await search(body), 2, await stored())).toHaveLength(wakes);
  });
});
