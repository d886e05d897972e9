import { orThrow, retire } from "@watch/core";
import { expect, test } from "vitest";
import { editLedger } from "../src/index.ts";
import { START, started } from "./rig.ts";

const LIMIT = 32 * 2 ** 20;

test("a ledger at its limit is not pushed over it, and acting goes on once a line is retired", async () => {
  const svc = await started({ every: "1h" });
  await svc.edit("ledger.md", (text) => {
    const trap = `- \`long\` ${"x".repeat(8000)}\n`;
    const row = `${"y".repeat(8190)}\n\n`;
    const room = LIMIT - text.length - trap.length;
    const prose = "\n".repeat(room % row.length) + row.repeat(Math.floor(room / row.length));
    return prose + text.replace("### Traps\n", `### Traps\n${trap}`);
  });
  svc.world.state = "DOWN, and for a reason that makes its line longer";
  svc.watch.trigger();
  await svc.clock.advance(0);
  expect((await svc.text("ledger.md")).length).toBe(LIMIT);
  expect(svc.sent).toMatchObject([{ body: expect.stringContaining("The ledger is full") }]);

  orThrow(await editLedger("svc", (ledger) => retire(ledger, "long", { by: "operator" }, START), svc.run));
  await svc.clock.advance("30s");
  expect((await svc.lines()).find(({ key }) => key === "board:svc").text).toContain("DOWN");
  expect(svc.sent.at(-1).type).toBe("recovery");
});
