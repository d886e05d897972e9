import { execFileSync, spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as httpServer } from "node:http";
import { createServer as httpsServer } from "node:https";
import { connect, createServer as tcpServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { http } from "../src/node/http.ts";
import { limitConcurrency } from "../src/node/http-connections.ts";
import { Session } from "../src/node/http-session.ts";
import { celHealthy, celSelect } from "../src/patterns/cel.ts";
import { poll } from "../src/probe.ts";

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), undefined);
  }
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const errorOf = async (url) => (await poll(http(url))).error;

async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address();
  return { host: `127.0.0.1:${port}`, port, sockets, server };
}

/** Answers each request with the bytes that `answer` gives, if it gives any. */
async function raw(answer) {
  const seen = [];
  const server = tcpServer((socket) =>
    socket.on("data", (data) => {
      const reply = answer(String(data), seen.push(String(data)), socket);
      if (reply) socket.write(reply);
    }),
  );
  return { ...(await listen(server)), seen };
}

const OK = 'HTTP/1.1 200 OK\r\netag: "1"\r\ncontent-length: 2\r\n\r\nup';

describe("replies", () => {
  test("a 304 may state the length of the body that it stands for", async () => {
    const { host, seen } = await raw((_, n) =>
      n === 1 ? OK : "HTTP/1.1 304 -\r\ncontent-length: 2\r\n\r\n",
    );
    const probe = http(`http://${host}`);
    for (let n = 0; n < 3; n++) expect(await poll(probe)).toMatchObject({ value: "up", status: 200 });
    expect(seen).toHaveLength(3);
  });

  test.each([
    ["GET", 204],
    ["HEAD", 200],
  ])("a %s answered %i has no body, whatever its headers say", async (method, status) => {
    const { host } = await raw(
      () => `HTTP/1.1 ${status} -\r\ncontent-encoding: gzip\r\ncontent-length: 9\r\n\r\n`,
    );
    expect(await poll(http(`http://${host}`, { method }))).toMatchObject({ value: "", status });
  });

  test("early hints are passed over, and an unasked 100 is not taken for a closed connection", async () => {
    const { host } = await raw((request) => `HTTP/1.1 ${request.slice(5, 8)} -\r\n\r\n${OK}`);
    expect(await poll(http(`http://${host}/103`))).toMatchObject({ value: "up", status: 200 });
    expect(await errorOf(`http://${host}/100`)).toMatch(/not asked for/);
  });

  test("a redirect to a path in raw UTF-8 is followed to that path", async () => {
    const moved = "HTTP/1.1 302 -\r\nlocation: /café\r\ncontent-length: 0\r\n\r\n";
    const { host, seen } = await raw((_, n) => (n === 1 ? moved : OK));
    await poll(http(`http://${host}`));
    expect(seen[1]).toMatch(/^GET \/caf%C3%A9 /);
  });

  test.each([
    ["GET", 2],
    ["HEAD", 2],
    ["POST", 1],
  ])("a %s that is dropped is sent %i times", async (method, times) => {
    const { host, seen } = await raw((_request, _n, socket) => void socket.destroy());
    expect((await poll(http(`http://${host}`, { method }))).error).toMatch(/closed the connection/);
    expect(seen).toHaveLength(times);
  });

  test("bytes that trail compressed data are ignored, but the reply must still end", async () => {
    const server = httpServer(({ url }, response) => {
      response.writeHead(200, { "content-encoding": "gzip" });
      response.write(Buffer.concat([gzipSync("up"), Buffer.alloc(4)]));
      if (url === "/ends") setImmediate(() => response.end(Buffer.alloc(4)));
    });
    const { host } = await listen(server);
    expect((await poll(http(`http://${host}/ends`))).value).toBe("up");
    expect((await poll(http(`http://${host}`, { timeout: "300ms" }))).error).toMatch(/timed out/);
  });
});

describe("a poll that is cut off", () => {
  test("while it waits its turn sends nothing", async () => {
    const { host, seen } = await raw(() => OK);
    const probe = http(`http://${host}`);
    await poll(probe);
    const stop = new AbortController();
    const stopped = once(stop.signal, "abort");
    const ahead = Array.from({ length: 32 }, () => limitConcurrency(() => stopped));
    const waiting = poll(probe, { signal: stop.signal });
    stop.abort();
    expect((await waiting).error).toMatch(/stopped/);
    await Promise.all(ahead);
    expect((await poll(probe)).value).toBe("up");
    expect(seen).toHaveLength(2);
  });

  test.each([
    ["before the headers", ""],
    ["in mid-body", OK.slice(0, -1)],
  ])("%s closes its connection, and the next one works", async (_, part) => {
    const stop = new AbortController();
    const { host, sockets } = await raw((_request, n, socket) =>
      n > 1 ? OK : void socket.write(part, () => setImmediate(() => stop.abort())),
    );
    const probe = http(`http://${host}`);
    expect((await poll(probe, { signal: stop.signal })).error).toMatch(/stopped/);
    await eventually(() => expect(sockets[0].destroyed).toBe(true));
    expect((await poll(probe)).value).toBe("up");
  });

  test("in a handshake or a tunnel that stalls leaves no connection for long", async () => {
    const stalled = await raw(() => "");
    const stop = new AbortController();
    const polls = [poll(http(`https://${stalled.host}`), { signal: stop.signal })];
    await eventually(() => expect(stalled.seen).toHaveLength(1));
    vi.stubEnv("https_proxy", stalled.host);
    polls.push(poll(http(`https://${stalled.host}`), { signal: stop.signal }));
    await eventually(() => expect(stalled.seen[1]).toMatch(/^CONNECT/));
    stop.abort();
    for (const { measured } of await Promise.all(polls)) expect(measured).toBe(false);
    await eventually(() => expect(stalled.sockets.map(({ destroyed }) => destroyed)).toEqual([true, true]));
  });
});

test("a request stops listening for a cutoff, however it ends", async () => {
  const { host } = await raw((_request, n, socket) => (n === 1 ? OK : void socket.destroy()));
  const listening = [];
  const onCutoff = () => {
    const at = listening.push(true) - 1;
    return () => listening.splice(at, 1, false);
  };
  const session = new Session({ origin: `http://${host}`, path: "/", method: "GET", headers: {} });
  await session.ask(0, onCutoff);
  await expect(session.ask(1, onCutoff)).rejects.toThrow(/closed the connection/);
  expect(listening).toEqual([false, false, false]);
});

test("HTTPS to a port that speaks plain HTTP says so", async () => {
  const { host } = await raw(() => OK);
  expect(await errorOf(`https://${host}`)).toMatch(
    /^No complete reply: (the server does not speak TLS|TLS failed)/,
  );
});

test("a proxy's failure is told from the server's", async () => {
  const site = await raw(() => OK);
  const proxy = await raw((request) => {
    const status = /^proxy-authorization/im.test(request) ? 403 : 407;
    return `HTTP/1.1 ${status} -\r\ncontent-length: 0\r\n\r\n`;
  });
  vi.stubEnv("http_proxy", proxy.host).stubEnv("https_proxy", proxy.host);
  for (const scheme of ["http", "https"])
    expect(await errorOf(`${scheme}://${site.host}`)).toMatch(/proxy answered 407\. Put the right user/);
  vi.stubEnv("https_proxy", `me:secret@${proxy.host}`);
  expect(await errorOf(`https://${site.host}`)).toBe("No complete reply: the proxy answered 403.");

  const down = await raw(() => "");
  await once(down.server.close(), "close");
  vi.stubEnv("https_proxy", down.host);
  expect(await errorOf(`https://${site.host}`)).toBe("Cannot reach the proxy: the connection was refused.");
  vi.stubEnv("https_proxy", `ftp://me:secret@${down.host}`);
  expect(await errorOf(`https://${site.host}`)).toMatch(/^HTTPS_PROXY is not an http(?!.*secret)/);
  expect(site.seen).toEqual([]);
});

describe.skipIf(spawnSync("openssl", ["version"]).status !== 0)("HTTPS (skipped without openssl)", () => {
  const realConnect = tls.connect;

  function selfSigned(name, days) {
    const cwd = mkdtempSync(join(tmpdir(), "certificate-"));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd, stdio: "pipe" });
    writeFileSync(join(cwd, "names"), `subjectAltName=${name}\n`);
    openssl("ecparam -name prime256v1 -genkey -noout -out key");
    openssl(`req -new -key key -subj /CN=test-${days} -out request`);
    const cert = openssl(`x509 -req -in request -signkey key -days ${days} -extfile names`);
    return { cert, key: readFileSync(join(cwd, "key")) };
  }

  async function site({ name = "IP:127.0.0.1", days = 1, trusted = true } = {}) {
    const { cert, key } = selfSigned(name, days);
    // Node reads NODE_EXTRA_CA_CERTS only as it starts.
    if (trusted)
      vi.spyOn(tls, "connect").mockImplementation((options) => realConnect({ ...options, ca: cert }));
    if (days === 0) {
      const expired = Date.parse(new X509Certificate(cert).validTo) + 2000;
      await eventually(() => expect(Date.now()).toBeGreaterThan(expired));
    }
    const seen = [];
    const server = httpsServer({ cert, key }, ({ headers }, response) =>
      response.end(`up ${seen.push(headers)}`),
    );
    const expiresAt = new Date(new X509Certificate(cert).validTo).toISOString().replace(".000", "");
    return { ...(await listen(server)), seen, cert, expiresAt };
  }

  async function tunnelTo({ port }) {
    const asked = [];
    const proxy = httpServer().on("connect", (request, near) => {
      asked.push(request);
      const far = connect(port, "127.0.0.1", () => {
        near.write("HTTP/1.1 200 OK\r\n\r\n");
        near.pipe(far).pipe(near);
      });
      far.on("error", () => near.destroy());
    });
    vi.stubEnv("https_proxy", `http://me:p%40ss@${(await listen(proxy)).host}`);
    return asked;
  }

  test("an upgrade on the same host is followed, and the final URL and the certificate can be selected", async () => {
    const secure = await site({ days: 30 });
    const plain = await listen(
      httpServer(({ url }, response) => {
        const host = url === "/away" ? `localhost:${secure.port}` : secure.host;
        response.writeHead(301, { location: `https://${host}/new?token=hunter2222` }).end();
      }),
    );
    const probe = http(`http://${plain.host}`, {
      headers: { authorization: "Bearer s3cret", connection: "close" },
      select: celSelect("[url, certificateExpiresAt, certificateDaysLeft]"),
      healthy: celHealthy("certificateDaysLeft > 14 && has(headers.date)"),
    });
    const value = [`https://${secure.host}/new?token=***`, secure.expiresAt, 29];
    // Each poll opens a connection, on which a resumed session would show no certificate.
    for (const now of [1, 2, 3].map((minutes) => Date.now() + minutes * 60_000))
      expect(await probe.read({ now, signal: new AbortController().signal })).toMatchObject({
        value,
        healthy: true,
      });
    expect(secure.seen[0].authorization).toBe("Bearer s3cret");

    expect(await errorOf(`http://${plain.host}/away`)).toMatch(/another origin/);
    expect(secure.seen).toHaveLength(3);
  });

  test("each server's own certificate is told, on kept connections and through a tunnel", async () => {
    const sites = [await site({ days: 10 }), await site({ days: 20 })];
    const ca = sites.map(({ cert }) => cert);
    vi.mocked(tls.connect).mockImplementation((options) => realConnect({ ...options, ca }));
    const expiryOf = async ({ host }) =>
      (await poll(http(`https://${host}`, { select: (_, facts) => facts.certificateExpiresAt }))).value;
    const expected = sites.map(({ expiresAt }) => expiresAt);
    expect(await Promise.all(sites.map(expiryOf))).toEqual(expected);
    expect(await Promise.all(sites.map(expiryOf))).toEqual(expected);
    await tunnelTo(sites[0]);
    expect(await expiryOf(sites[0])).toBe(expected[0]);
  });

  test("a trusted server is read", async () => {
    expect(await poll(http(`https://${(await site()).host}`))).toMatchObject({ value: "up 1", status: 200 });
  });

  test("through a tunnel, the proxy and the server each get only their own credentials", async () => {
    const server = await site();
    const asked = await tunnelTo(server);
    const probe = http(`https://${server.host}/path`, { headers: { authorization: "Bearer s3cret" } });
    expect([(await poll(probe)).value, (await poll(probe)).value]).toEqual(["up 1", "up 2"]);
    expect(asked[0].url).toBe(server.host);
    expect(asked[0].headers["proxy-authorization"]).toBe(`Basic ${btoa("me:p@ss")}`);
    expect(asked[0].headers).not.toHaveProperty("authorization");
    expect(server.seen[0].authorization).toBe("Bearer s3cret");
    expect(server.seen[0]).not.toHaveProperty("proxy-authorization");
  });

  test.each([
    [{ trusted: false }, /not from a trusted issuer.*NODE_EXTRA_CA_CERTS/],
    [{ days: 0 }, /has expired/],
    [{ name: "DNS:other.test" }, /for another host name/],
  ])("a certificate with %j is refused by name, directly and through a tunnel", async (fault, words) => {
    const server = await site(fault);
    const direct = await errorOf(`https://${server.host}`);
    expect(direct).toMatch(words);
    expect(direct).toMatch(/^No complete reply/);
    const asked = await tunnelTo(server);
    expect(await errorOf(`https://${server.host}`)).toBe(direct);
    expect([asked.length, server.seen.length]).toEqual([1, 0]);
  });
});
