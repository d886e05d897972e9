import { rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { filesIn } from "./files.ts";
import { step } from "./loop.ts";
import { plainRule } from "./model.ts";
import { scratchRepo } from "./scratch-repo.ts";

async function started() {
  const repo = scratchRepo();
  onTestFinished(repo.remove);
  const sent = [];
  const model = vi.fn(plainRule);
  const sinks = [{ name: "test", send: ({ type, key }) => void sent.push(`${type} ${key}`) }];
  const next = () => step(repo.dir, { sinks, model });
  await next();
  model.mockClear();
  return { repo, sent, model, next, files: filesIn(repo.dir) };
}

test("a commit wakes the model once, with the change and a prohibition typed by hand", async () => {
  const { repo, model, next, files } = await started();
  files.write("ledger.md", files.read("ledger.md").replace("### Prohibitions\n", "$&- Never force-push.\n"));
  await next();
  repo.commit("Add a heading");
  await next();
  await next();
  expect(model).toHaveBeenCalledOnce();
  expect(model.mock.lastCall[0]).toMatchObject({
    prompt: expect.stringContaining("Never force-push."),
    changes: [{ check: "head", to: expect.stringContaining("Add a heading") }],
  });
  expect(files.read("ledger.md")).toContain("Add a heading");
  expect(files.read("retired.md")).toContain("Start the notes");
  expect(repo.git("status", "--short")).toBe("");
});

test("a conflict is reported once, and so is its end", async () => {
  const { repo, sent, next } = await started();
  repo.conflict();
  await next();
  await next();
  repo.commit("Merge the branch");
  await next();
  expect(sent).toEqual(["report conflict", "recovery conflict"]);
});

test("news is not lost when the model fails", async () => {
  const { repo, sent, model, next } = await started();
  repo.conflict();
  model.mockRejectedValueOnce(new Error("Overloaded."));
  await expect(next()).rejects.toThrow("Overloaded.");
  await next();
  expect(sent).toEqual(["report conflict"]);
});

test("a repository that cannot be read is reported", async () => {
  const { repo, sent, next } = await started();
  rmSync(`${repo.dir}/.git`, { recursive: true });
  await next();
  await next();
  expect(sent).toEqual(["report blind"]);
});
