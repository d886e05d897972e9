import { copyFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/folder.ts";
import { follower } from "../../test/follower.ts";

async function follow(glob, files, options = {}) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  const next = follower(folder.dir, glob, options);
  return { ...folder, next, first: await next() };
}

test("files that are there start at their end, and a later one at its start", async () => {
  const { first, append, write, next } = await follow("logs/app-*.log", { "logs/app-1.log": "old\n" });
  append("logs/app-1.log", "a\n");
  write("logs/app-2.log", "b\n");
  write("logs/other.log", "c\n");
  expect([first, await next(), await next()]).toEqual([
    { items: [] },
    { items: ["logs/app-1.log: a", "logs/app-2.log: b"] },
    { items: [] },
  ]);
});

test("a glob that matches nothing fails, and misses nothing of the first file to appear", async () => {
  const { first, write, at, next } = await follow("logs/**/*.log", {});
  expect(first.error).toContain("no log matches it");
  write("logs/a/b.log", "first\n");
  expect(await next()).toEqual({ items: ["logs/a/b.log: first"] });
  rmSync(at("logs/a/b.log"));
  expect((await next()).error).toContain("no log matches it");
});

test.each([
  ["app.log*", "rename"],
  ["app.log*", "copy"],
  ["*.log", "rename"],
  ["*.log", "copy"],
])("%s, rotated by %s, loses and repeats no line", async (glob, mode) => {
  const steps = fc.array(fc.constantFrom("write", "rotate", "poll"), { minLength: 10, maxLength: 16 });
  const property = fc.asyncProperty(steps, async (steps) => {
    const { append, write, move, at, next } = await follow(glob, { "app.log": "old\n" });
    const [written, seen] = [[], []];
    let rotations = 0;
    for (const step of [...steps, "poll"]) {
      if (step === "write") append("app.log", `${written[written.push(`line ${written.length}`) - 1]}\n`);
      else if (step === "rotate") {
        for (let n = rotations++; n > 0; n--) move(`app.log.${n}`, `app.log.${n + 1}`);
        if (mode === "copy") copyFileSync(at("app.log"), at("app.log.1"));
        else move("app.log", "app.log.1");
        write("app.log", "");
      } else {
        const { items, note } = await next();
        expect(note).toBeUndefined();
        seen.push(...items.map((item) => item.split(": ")[1]));
      }
    }
    expect(seen).toEqual(written);
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
});

test("a poll between the copy and the truncation repeats nothing", async () => {
  const { append, at, write, next } = await follow("app.log*", { "app.log": "old\n" });
  append("app.log", "a\n");
  copyFileSync(at("app.log"), at("app.log.1"));
  expect(await next()).toEqual({ items: ["app.log: a"] });
  write("app.log", "b\n");
  expect(await next()).toEqual({ items: ["app.log: b"] });
});

test("a deleted file is forgotten, and a truncated one is a gap that names it", async () => {
  const { at, write, next } = await follow("*.log", { "a.log": "old a\n", "b.log": "old b\n" });
  rmSync(at("a.log"));
  expect(await next()).toEqual({ items: [] });
  expect(next.cursor()).not.toContain("a.log");
  write("b.log", "new\n");
  expect(await next()).toEqual({
    items: ["b.log: new"],
    note: expect.stringMatching(/^b\.log was truncated/),
  });
});

test("busy files share a poll, and leave room for a quiet one", async () => {
  const files = { "a.log": "x\n".repeat(5000), "b.log": "y\n".repeat(5000), "c.log": "FATAL\n" };
  const { first } = await follow("*.log", files, { from: "start" });
  const from = (name) => first.items.filter((item) => item.startsWith(name)).length;
  expect(["a", "b", "c"].map(from)).toEqual([500, 499, 1]);
  expect(first.behindBytes).toBe(2 * 9001);
});

test("more than 500 files are refused", async () => {
  const files = Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`${n}.log`, ""]));
  expect((await follow("*.log", files)).first.error).toContain("matches 501 files, and the limit is 500");
});

test.each([
  ["app[1].log", "app[1].log", "a"],
  ["app*.log", "app*.log", "a"],
  ["app (old).log", "app (old).log", "a"],
  ["[id] (x)/*.log", "[id] (x)/app.log", "[id] (x)/app.log: a"],
])("%s is read as it is spelt, as far as it exists", async (path, name, item) => {
  const { first } = await follow(path, { [name]: "a\n", "app1.log": "b\n" }, { from: "start" });
  expect(first).toEqual({ items: [item] });
});

test("a file with a second name is read once, and a compressed one never", async () => {
  const { link, append, write, next } = await follow("*.log*", { "day.log": "" });
  link("current.log", "day.log");
  write("old.log.gz", "packed\n");
  append("day.log", "a\n");
  expect(await next()).toEqual({ items: ["day.log: a"] });
});

test.each([
  ["logs/a.log", "b.log"],
  ["logs/new.log", "b.log"],
  ["logs/sub", "."],
  ["logs", "."],
])("a link out of the folder that appears as %s is refused", async (name, target) => {
  const { link, move, next } = await follow("logs/**/*.log", { "logs/a.log": "" });
  const other = tempFolder();
  other.write("b.log", "other\n");
  if (name === "logs") move("logs", "was");
  link(name, other.at(target));
  expect((await next()).error).toContain("Refused a link");
});

test("a link that was there at the first poll is its owner's choice", async () => {
  const [folder, other] = [tempFolder(), tempFolder()];
  other.write("b", "");
  folder.link("a.log", other.at("b"));
  const next = follower(folder.dir, folder.at("*.log"));
  await next();
  other.append("b", "x\n");
  expect(await next()).toEqual({ items: [`${folder.at("a.log")}: x`] });
});
