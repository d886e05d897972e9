import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

const RUNBOOK = `
import { writeFileSync } from "node:fs";
import { operatingState, recordEvidence } from "@watch/runtime/measuring";
import { fileStore } from "@watch/runtime/node";
const store = fileStore(process.cwd());
await recordEvidence("shop", [{ type: "ask", id: "a1", agent: "echo", edge: "chat", askedAt: Date.now() }], { store });
export default operatingState({
  name: "shop", store, every: "1h", ground: { ceiling: 10, reserve: 2 }, ownerOf: () => "lead", reviewers: { security: "person" },
  critic: ({ improvement }) => ({ agent: improvement.agent, text: "Greet first." }),
  onPromoted: ({ text }) => writeFileSync("prompt.txt", text),
});`;

test("an improvement is marked, reviewed and promoted from the command line, while its watch runs", async () => {
  const { ctl, json, start, write, read } = project();
  write("watches/shop.watch.ts", RUNBOOK);
  start("run");
  await eventually(async () => expect(await json("proposal", "list", "shop")).toEqual({ proposals: [] }));
  write("watches/shop.watch.ts", 'throw new Error("no command loads this");');
  const code = async (line) => (await ctl(...line.split(" "))).code;

  expect(await code("improve shop --ask a9 --note Rude.")).toBe(2);
  expect(await json("improve", "shop", "--ask", "a1", "--note", "Rude.")).toEqual({
    marker: "improvement-1",
  });
  await eventually(async () =>
    expect((await ctl("proposal", "list", "shop")).stdout).toMatch(
      /p1 draft.*improvement-1\n.*Greet first.\n.*security: awaited/,
    ),
  );
  expect(await code("proposal promote shop p1 --by lead")).toBe(1);
  expect(await code("proposal review shop p1 --by security --pass")).toBe(0);
  expect(await code("proposal promote shop p1 --by lead")).toBe(0);
  await eventually(() => expect(read("prompt.txt")).toBe("Greet first."));
  expect(await code("proposal decline shop p1 --by lead")).toBe(1);

  expect(await json("rest", "shop", "resiliency", "--by", "lead")).toMatchObject({ rested: false });
  expect(await code("rest shop resiliency --by lead")).toBe(1);
  expect(await json("rest", "shop", "resiliency", "--by", "admin")).toMatchObject({ rested: true });
});
