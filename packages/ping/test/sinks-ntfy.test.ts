import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { ntfy } from "../src/sinks.ts";
import { ask, send } from "./sinks-rig.ts";

const program = process.env.NTFY_BIN ?? "ntfy";
const present = String(spawnSync(program, ["serve", "--help"]).stdout).includes("--listen-http");

describe.skipIf(!present)("a real ntfy server (skipped unless on PATH or in NTFY_BIN)", () => {
  let server;
  let origin;

  beforeAll(async () => {
    const spare = createServer().listen(0, "127.0.0.1");
    await once(spare, "listening");
    const address = `127.0.0.1:${spare.address().port}`;
    await once(spare.close(), "close");
    origin = `http://${address}`;
    server = spawn(program, ["serve", "--config", "/dev/null", "--listen-http", address], {
      stdio: "ignore",
    });
    await eventually(() => fetch(`${origin}/v1/health`));
  });
  afterAll(() => void server?.kill());

  test.each(["😀", "部署", "<&>", '"'])("stores a long ask in %s as a message", async (unit) => {
    const TO = `${origin}/topic${unit.codePointAt(0)}`;
    const message = ask({ title: "a → b", severity: "critical", body: unit.repeat(9000) });
    const result = await send(ntfy({ env: "TO" }), { TO }, message);
    expect(result.outcome).toBe("accepted");
    const stored = await eventually(async () => (await fetch(`${TO}/json?poll=1`)).json());
    expect(stored).toMatchObject({ id: result.reference, priority: 5, title: "deploy" });
    expect(stored.message).toMatch(
      /^Correction: .*\nASK deploy: a → b\n> [^\ufffd]+…\[cut\]\n.*\n.*\nEvidence: .*\)$/,
    );
  });

  test("a burst meets its rate limit, which is retried", async () => {
    let result = { outcome: "accepted" };
    for (let sent = 0; sent < 100 && result.outcome === "accepted"; sent++)
      result = await send(ntfy({ env: "TO" }), { TO: `${origin}/burst` });
    expect(result).toMatchObject({ outcome: "retry", reason: expect.stringContaining("429: limit reached") });
  });
});
