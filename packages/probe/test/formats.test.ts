import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { css, feed } from "../src/formats.ts";
import { each, metric, poll, wakeText } from "../src/index.ts";
import { command, file, http, jsonLines, preflight } from "../src/node.ts";
import { SAVED, tempFolder } from "./folder.ts";
import { MINUTE, START } from "./history.ts";
import { Transcript } from "./transcript.ts";

async function serve(handle) {
  const server = createServer((_, response) => handle(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function readFile(make, content) {
  const folder = tempFolder();
  folder.write("source", content);
  return poll(make(folder.at("source")));
}

/** The wake lines for a file that has each of these contents in turn, a minute apart. */
async function wakesFor(make, contents, bounds?) {
  const transcript = new Transcript(bounds);
  for (const [at, content] of contents.entries())
    transcript.poll(START + at * MINUTE, await readFile(make, content));
  return transcript.wakes.map((wake) => wakeText({ ...wake, watch: "w" }));
}

describe("a page", () => {
  test.each([
    [
      "main",
      "<main><h1>A &amp; B</h1><p>one\n  <b>t</b>wo<br>three&nbsp;&#8364;</main>",
      "A & B\none two\nthree €",
    ],
    [
      "main",
      "<main>a<script>1</script><style>p{}</style><template>t</template><!-- c --><input value=n>",
      "a",
    ],
    ["p", '<p hidden>a<p style="color:red; DISPLAY: none">b<p>c</p><div hidden><p>d</div>', "c"],
    ["template p, i", "<template><p>a</p></template><i>b</i><i>c</i>", "b\nc"],
    ["div", "<div>a<div>b</div></div>", "a\nb"],
    ["table > tbody > tr", "<table><tr><td>API<td>up<tr><td>Git<td>down</table>", "API up\nGit down"],
    ["pre", "<pre>a\nb</pre>", "a\nb"],
    ["title", "<title>T</title>x", "T"],
    ["html", "<title>T</title>x", "x"],
    ["li:last-child", `<ul>${"<li><span>x".repeat(500)}</ul>`, "x"],
  ])("%s reads its visible text, case %#", (selector, html, text) => {
    expect(css(selector)(html)).toBe(text);
  });

  test.each(["", "main >", "a[", "p:nope", "//div", "a,"])(
    "the selector %j is refused at once, by name",
    (selector) => {
      expect(() => css(selector)).toThrow(`"${selector}" is not a CSS selector`);
    },
  );

  test("no match is a failed poll, and so is deep nesting", async () => {
    const read = (html) => readFile((path) => file(path, { select: css("main") }), html);
    expect((await read("<h1>Bad gateway</h1>")).error).toContain('Nothing in the page matches "main"');
    expect((await read("<div>".repeat(100_000))).error).toContain("limit of 200 levels");
  });

  test("a command's output is read too", async () => {
    expect((await poll(command("echo '<p>a<b>b'", { select: css("b") }))).value).toBe("b");
  });

  test("a fresh nonce blocks the page and names the cure, with which it arms and wakes only for its text", async () => {
    let [served, price] = [0, "$5"];
    const url = await serve((response) => {
      const token = btoa(`${++served * 7919}token`);
      response.end(
        `<!doctype html><script nonce="${token}"></script><main>${price}<input value="${token}"></main>`,
      );
    });
    const cured = http(url, { select: css("main") });
    const { findings } = await preflight({ checks: { plain: http(url), cured } });
    expect(findings).toMatchObject([
      { check: "plain", level: "block", message: expect.stringContaining("--css main") },
    ]);

    const transcript = new Transcript();
    for (const [at, next] of ["$5", "$5", "$6", "$6"].entries()) {
      price = next;
      transcript.poll(START + at * MINUTE, await poll(cured));
    }
    expect(transcript.wakes).toMatchObject([{ changes: [{ from: "$5", to: "$6" }] }]);
  });
});

describe("a feed", () => {
  const ofFile = (path) => feed(file(path));
  const rss = (...items) =>
    `<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>${items.join("")}</channel></rss>`;
  const item = (n, more = `<guid>${n}</guid>`) =>
    `<item><title>Release ${n}</title><link>https://example.com/${n}</link>${more}</item>`;
  const releases = (...numbers) => rss(...numbers.map((n) => item(n)));
  const entriesOf = async (xml) => Object.values((await readFile(ofFile, xml)).value);

  test("on one line, gaining an entry and dropping the oldest is one wake, with the new title and link", async () => {
    const wakes = await wakesFor(ofFile, [releases(2, 1), releases(3, 2), releases(3, 2)]);
    expect(wakes).toEqual([expect.stringMatching(/Release 3.*https:\/\/example.com\/3/)]);
    expect(wakes[0]).not.toContain("Release 1");
  });

  test("dropping off, coming back, a new order and an edited date are no news", async () => {
    const dated = rss(item(1, "<guid>1</guid><pubDate>Mon, 05 Jan 2026 10:00:00 GMT</pubDate>"));
    expect(await wakesFor(ofFile, [releases(2, 1), releases(2), rss(), releases(1, 2), dated])).toEqual([]);
  });

  test.each(["", "<guid>same</guid>"])("entries with the id %j are told apart", async (guid) => {
    const states = [[1], [2, 1, 1], [2]].map((numbers) => rss(...numbers.map((n) => item(n, guid))));
    expect(await wakesFor(ofFile, states)).toEqual([expect.stringContaining("Release 2")]);
  });

  test("an entry that drops off while its news is held is still told", async () => {
    const transcript = new Transcript();
    transcript.poll("10:00", await readFile(ofFile, releases(1)));
    transcript.poll("10:01", await readFile(ofFile, releases(2)), { busyUntil: START + 9999 * MINUTE });
    transcript.poll("10:02", await readFile(ofFile, rss()));
    expect(transcript.wakes).toMatchObject([{ changes: [{ to: expect.stringContaining("Release 2") }] }]);
  });

  test("an entry that is long gone is forgotten", async () => {
    const transcript = new Transcript({ forgetAfter: "1h" });
    transcript.poll("10:00", await readFile(ofFile, releases(2, 1)));
    transcript.poll("12:00", await readFile(ofFile, releases(2)));
    expect(Object.keys(transcript.gate.tracks)).toEqual(["check", expect.stringContaining("Release 2")]);
  });

  test.each([
    '<feed><entry><title type="html">&lt;b&gt;A&lt;/b&gt; &amp;amp; B</title><link rel="replies" href="r"/><link href="https://x/?a&amp;b"/></entry></feed>',
    '<a:feed><a:entry><a:title>A &amp; B</a:title><a:link rel="alternate" href="https://x/?a&amp;b"/></a:entry></a:feed>',
    "<rdf:RDF><channel/><item><title>A &amp; B</title><link>https://x/?a&amp;b</link></item></rdf:RDF>",
    rss("<item><title><![CDATA[A &#038; B]]></title><guid>https://x/?a&amp;b</guid></item>"),
    rss("<item><description><![CDATA[<p>A & B</p>]]></description><link>\n https://x/?a&b\n</link></item>"),
  ])("the title and link are found in %s", async (xml) => {
    expect(await entriesOf(xml)).toEqual([{ title: "A & B", link: "https://x/?a&b" }]);
  });

  test.each(SAVED)("it reads the same with %s", async (_, save) => {
    expect(await entriesOf(save(rss("\n<item><title>Café &lt;T&gt;</title></item>\n")))).toEqual([
      { title: "Café <T>", link: "" },
    ]);
  });

  test.each([
    ["<!doctype html><html><body>Sign in</body></html>", "not RSS or Atom"],
    ['{"error":"gone"}', "not RSS or Atom"],
    ["", "not RSS or Atom"],
    [releases(2, 1).slice(0, -40), "cut short"],
    [`<rss>${"<a>".repeat(300)}`, "limit of 200 levels"],
  ])("anything else is a failed poll, case %#", async (text, cause) => {
    expect((await readFile(ofFile, text)).error).toContain(cause);
  });

  test("an error status is a failed poll, whatever the body", async () => {
    const url = await serve((response) => response.writeHead(503).end(rss()));
    expect((await poll(feed(http(url)))).error).toContain("503");
  });

  test("entities that the feed declares are not expanded", async () => {
    const levels = Array.from({ length: 12 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`);
    const xml = `<!DOCTYPE rss [<!ENTITY e0 "ha">${levels.join("")}]><rss><channel><item><title>&e12;</title></item></channel></rss>`;
    expect(await entriesOf(xml)).toEqual([{ title: "&e12;", link: "" }]);
  });
});

describe("JSON Lines", () => {
  const ofFile = (path) => each(file(path, { select: jsonLines }), { key: ({ id }) => id });

  test.each([
    ["", []],
    ['{"id":1}\n', ["1"]],
    ['{"id":1}\r\n\r\n{"id":9007199254740993}\r\n', ["1", "9007199254740993"]],
    ['[\n{"id":1},\n{"id":2}\n]', ["1", "2"]],
  ])("%j is the same set from a file and from a command", async (text, keys) => {
    const printed = (path) => each(command(`cat ${path}`, { select: jsonLines }), { key: ({ id }) => id });
    for (const make of [ofFile, printed]) expect([...(await readFile(make, text)).set.keys()]).toEqual(keys);
  });

  test("a bad line is a failed poll with its number", async () => {
    expect((await readFile(ofFile, '{"id":1}\n\n{"id":')).error).toContain("Line 3 is not JSON");
  });
});

describe("Prometheus series", () => {
  const disks = (broken) =>
    Array.from({ length: 17 }, (_, n) => `readonly{job="node",device="sd${n}"} ${Number(n === broken)}`).join(
      "\n",
    );

  test("any of 17 series being 1 can be selected, and the wake names it", async () => {
    const healthy = (family) => !Object.values(family).includes(1);
    const make = (path) => file(path, { select: metric('readonly{job="node",*}'), healthy });
    expect(await wakesFor(make, [disks(), disks(11)])).toEqual([
      expect.stringMatching(/device=sd11.*: 0 → 1.*unhealthy/),
    ]);
  });

  const PAGE =
    '{"http.requests","service.name"="a,b"} 3\n{code="500", "http.requests"} 4\n{"other",of="http.requests"} 5\nup{"é"="x",b=""} 1\nbare 2';
  test.each([
    ['{"http.requests", "service.name"="a,b"}', 3],
    ["http.requests{code=500}", 4],
    ['{"http.requests",*}', { 'service.name="a,b"': 3, "code=500": 4 }],
    ["up{*}", { "é=x": 1 }],
    ['up{"é"="x"}', 1],
    ["bare{*}", { bare: 2 }],
  ])("%s reads as %j", (selector, value) => expect(metric(selector)(PAGE)).toEqual(value));

  test.each(["", "{*}", "up{job}", 'up{job!="a"}', 'up{"down"}', "up{"])(
    "%j is not a selector",
    (selector) => {
      expect(() => metric(selector)).toThrow("is not a metric");
    },
  );

  test("a family with no series, or with one twice, is an error", () => {
    expect(() => metric("down{*}")(PAGE)).toThrow("no metric down");
    expect(() => metric("up{*}")("up 1\nup 0")).toThrow("twice");
  });
});
