import { expect, test } from "vitest";
import { readJournal } from "../src/index.ts";
import { acting } from "./rig.ts";

test("the ledger, a ping, the brief, the journal and a pass record share one description of a change", async () => {
  const page = (status) => ({
    parts: Array.from({ length: 40 }, (_, n) => ({ name: `part${n}`, status: n === 39 ? status : "up" })),
  });
  const briefs = [];
  const svc = await acting(
    {
      async act(pass) {
        if (!pass.changes.svc) return;
        briefs.push(pass.brief());
        pass.ping({ key: "down", report: "A part is down.", evidence: [pass.board.svc] });
        await pass.intervene({ action: "restart" }, () => {});
      },
    },
    { state: page("up") },
  );
  await svc.become(page("down"), "2h");

  const description = "parts[part39].status: up → down";
  for (const text of [(await svc.line("board:svc")).text, svc.sent[0].evidence[0].value, briefs[0]])
    expect(text).toContain(description);
  const journal = (await readJournal(svc.runbook, svc.run)).value;
  expect(journal.find(({ event }) => event === "change").changes[0].paths).toHaveLength(1);
  expect((await svc.line("pass:svc-parts-part39-status-up-to-down")).text).toBe(`svc: ${description}`);
});
