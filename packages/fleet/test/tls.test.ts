import { execFile, execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { postgresStore } from "../src/index.ts";
import { relay } from "./relay.ts";
import { freePort, hasPostgres, hasRedis, startPostgres, startRedis } from "./servers.ts";

const hasAll = hasPostgres && hasRedis && spawnSync("openssl", ["version"]).status === 0;

/** Node reads the authorities that it trusts as it starts, so this worker has a process of its own. */
const WORKER = `
  import { postgresStore, startWorker } from "@watch/fleet";
  import { armWatch, defineWatch } from "@watch/runtime";
  const store = postgresStore({ url: process.env.URL, schema: "process_" + process.pid });
  const end = (words) => process.stdout.write(words, () => process.exit());
  const runbook = defineWatch({ name: "a", checks: { a: () => new Promise(() => end("polled")) } });
  await armWatch(runbook, { store });
  const onError = ({ message }) => end(message);
  (await startWorker({ store, runbooks: [runbook], redis: process.env.REDIS, onError })).mapErr(onError);`;

describe.skipIf(!hasAll)("TLS (skipped without Postgres, Redis and openssl)", () => {
  let dir, cert, plain, secure, redis, rediss;
  const named = (url) => url.replace("127.0.0.1", "localhost");

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "watch-tls-"));
    cert = join(dir, "cert");
    const [key, rules] = [join(dir, "key"), join(dir, "rules")];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
    // Whatever connects has used TLS, since the server takes nothing else.
    writeFileSync(rules, "hostssl all all 127.0.0.1/32 trust\n");
    chmodSync(dir, 0o755);
    if (process.getuid?.() === 0) chownSync(key, 65534, 65534);
    const port = await freePort();
    rediss = `rediss://127.0.0.1:${port}`;
    plain = await startPostgres(["fsync=off"]);
    secure = await startPostgres([
      "fsync=off",
      "ssl=on",
      `ssl_cert_file=${cert}`,
      `ssl_key_file=${key}`,
      `hba_file=${rules}`,
    ]);
    redis = await startRedis(
      ...["--tls-port", `${port}`, "--tls-auth-clients", "no"],
      ...["--tls-cert-file", cert, "--tls-key-file", key],
    );
  });
  afterAll(async () => {
    await Promise.all([plain, secure, redis].map((server) => server?.remove()));
    rmSync(dir, { recursive: true });
  });

  async function refusal(url) {
    const store = postgresStore({ url });
    onTestFinished(() => store.close());
    return (await store.connect()).error?.message;
  }
  async function work(env) {
    const args = ["--input-type=module", "-e", WORKER];
    const ran = promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname, env });
    onTestFinished(() => void ran.child.kill("SIGKILL"));
    return (await ran).stdout;
  }

  test.each(["allow", "prefer", "require", "verify-ca", "verify-full"])(
    "sslmode=%s checks the certificate, and names the cure where it cannot",
    async (mode) => {
      const url = `${secure.url}?sslmode=${mode}`;
      expect(await refusal(`${named(url)}&sslrootcert=${cert}`)).toBeUndefined();
      expect(await refusal(`${url}&sslrootcert=${cert}`)).toMatch(/does not match.*Use the host name/);
      expect(await refusal(named(url))).toMatch(/self.signed.*sslrootcert=FILE.*sslmode=no-verify/);
      expect(await refusal(`${plain.url}?sslmode=${mode}`)).toContain("write sslmode=disable");
    },
  );

  test("the cures that are named work", async () => {
    expect(await refusal(`${secure.url}?sslmode=no-verify`)).toBeUndefined();
    expect(await refusal(`${plain.url}?sslmode=disable`)).toBeUndefined();
  });

  test("a URL that lacks TLS, or names a missing file, is told so", async () => {
    expect(await refusal(secure.url)).toContain("add sslmode=verify-full");
    expect(await refusal(`${secure.url}?sslrootcert=${dir}/none`)).toContain("Check the files");
  });

  test("sslrootcert=system trusts what Node trusts, for the store and the queue, and nothing else", async () => {
    const url = `${named(secure.url)}?sslrootcert=system`;
    expect(await work({ URL: url, NODE_EXTRA_CA_CERTS: cert })).toBe("polled");
    expect(await refusal(url)).toMatch(/self.signed/);
    expect(await refusal(`${url}&sslmode=require&uselibpqcompat=true`)).toMatch(/self.signed/);
    expect(() => postgresStore({ url: `${url}&sslmode=disable` })).toThrow("Write sslmode=verify-full");
  });

  /** Runs a worker on Redis, and gives the first packet of each connection, where a server name is in the clear. */
  async function greet(host) {
    const hellos = [];
    const record = (packet) => {
      hellos.push(packet.toString("latin1"));
      return packet;
    };
    const REDIS = (await relay(() => rediss, record)).replace("127.0.0.1", host);
    const said = await work({ URL: plain.url, REDIS, NODE_EXTRA_CA_CERTS: cert });
    return { said, sentHost: [...new Set(hellos.map((hello) => hello.includes(host)))] };
  }

  test("rediss:// sends the server's name on every connection", async () => {
    expect(await greet("localhost")).toEqual({ said: "polled", sentHost: [true] });
  });

  test("rediss:// sends no address as a name, and refuses a certificate for another host", async () => {
    const { said, sentHost } = await greet("127.0.0.1");
    expect(sentHost).toEqual([false]);
    expect(said).toMatch(/does not match.*NODE_EXTRA_CA_CERTS/);
  });
});
