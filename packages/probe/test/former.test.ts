import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { poll } from "../src/index.ts";
import { command, file, http } from "../src/node.ts";

const REDRAWN = "10%\r90%\nok\n";

test.each(["command", "file", "http"])(
  "%s runs select once unless the first release's fingerprint is wanted",
  async (kind) => {
    const dir = mkdtempSync(join(tmpdir(), "former-"));
    writeFileSync(join(dir, "out"), REDRAWN);
    const server = createServer((_, response) => response.end(REDRAWN)).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => {
      server.close().closeAllConnections();
      rmSync(dir, { recursive: true });
    });
    const select = vi.fn((text) => text);
    const probe = {
      command: command("cat out", { select }),
      file: file("out", { select }),
      http: http(`http://127.0.0.1:${server.address().port}`, { select }),
    }[kind];

    const spared = await poll(probe, { dir, wantsFormer: () => false });
    expect([spared.value, spared.formerly, select.mock.calls.length]).toEqual(["90%\nok", undefined, 1]);
    expect(await poll(probe, { dir })).toMatchObject({
      fingerprint: spared.fingerprint,
      formerly: expect.any(String),
    });
  },
);
