import { expect, test } from "vitest";
import { createProgram } from "../main.ts";
import { typedCall } from "./watchctl-calls.ts";

const switchesOf = (command) => [
  ...command.options.filter(({ required, optional }) => !required && !optional).map(({ long }) => long),
  ...command.commands.flatMap(switchesOf),
];

test("no flag that takes no value hides the word after it from the guard", async () => {
  const guarded = ["arm", "disarm", "run", "move", "status", "ledger", "ping"];
  const commands = (await createProgram()).commands.filter((command) => guarded.includes(command.name()));
  const hiding = [...new Set(commands.flatMap(switchesOf))].filter(
    (flag) => !typedCall({ words: ["watchctl", "arm", flag, "db"], cwd: "/" }).words.includes("db"),
  );
  expect(hiding).toEqual([]);
});
