import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { ntfy } from "../src/sinks.ts";
import { hasNtfy, startNtfy } from "./ntfy-server.ts";
import { ask, send } from "./sinks-rig.ts";

describe.skipIf(!hasNtfy)("a real ntfy server (skipped unless on PATH or in NTFY_BIN)", () => {
  let server;
  let origin;

  beforeAll(async () => {
    server = await startNtfy();
    origin = server.origin;
  });
  afterAll(() => server?.stop());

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

  test.each(["😀", '"', "\\", "\u0001"])("takes the longest ask in %j with three buttons", async (unit) => {
    const TO = `${origin}/${String(unit.codePointAt(0)).padEnd(56, "t")}`;
    const long = unit.repeat(100);
    const message = ask({ id: "w".repeat(80), body: long.repeat(90), options: [long, long, long] });
    const result = await send(ntfy({ env: "TO", answerers: [long] }), { TO }, message);
    expect(result.outcome).toBe("accepted");
  });

  test("an option that looks like an encoded header stays text in its button", async () => {
    const [TO, option] = [`${origin}/labels`, "=?utf-8?q?=22?="];
    await send(ntfy({ env: "TO", answerers: ["ann"] }), { TO }, ask({ options: [option, "a, b; c"] }));
    const { actions } = await eventually(async () => (await fetch(`${TO}/json?poll=1`)).json());
    expect(actions.map(({ label }) => label.replaceAll("\u200b", ""))).toEqual([option, "a, b; c"]);
  });

  test("a burst meets its rate limit, which is retried", async () => {
    let result = { outcome: "accepted" };
    for (let sent = 0; sent < 100 && result.outcome === "accepted"; sent++)
      result = await send(ntfy({ env: "TO" }), { TO: `${origin}/burst` });
    expect(result).toMatchObject({ outcome: "retry", reason: expect.stringContaining("429: limit reached") });
  });
});
