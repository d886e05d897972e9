import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { permitCheck, permitRunbook } from "./permission.ts";

const permit = (log) => () => permitCheck({ project: { dir: tmpdir() }, allowCommands: false }, { log });

test.each(["../*.log", "{..,logs}/*.log", "{/var/log,logs}/*", "@(logs|..)/*", "*/../../*.log"])(
  "a model may not follow the glob %s, which can leave the project",
  (log) => expect(permit(log)).toThrow("may leave the project's folder"),
);

test("a model may follow a glob inside the project", () => {
  expect(permit("logs/{app,db}-*.log")).not.toThrow();
});

test("a model may name answerers only where the operator allows commands", () => {
  const sinks = [{ kind: "telegram", env: "CHAT_URL", answerers: ["4711"] }];
  const project = { dir: tmpdir() };
  expect(() => permitRunbook({ project, allowCommands: false }, { sinks })).toThrow("--allow-commands");
  expect(() => permitRunbook({ project, allowCommands: true }, { sinks })).not.toThrow();
});
