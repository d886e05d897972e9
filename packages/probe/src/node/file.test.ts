import { execFileSync } from "node:child_process";
import { linkSync, rmSync, truncateSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { SAVED, tempFolder } from "../../test/folder.ts";
import { poll } from "../probe.ts";
import { file } from "./file.ts";

test.each(SAVED)("a file saved with %s reads like the clean one", async (_, save) => {
  const { dir, write } = tempFolder();
  write("a", save("café\nopen\n"));
  expect((await poll(file("a"), { dir })).value).toBe("café\nopen");
});

test("JSON is parsed, whatever its key order, and select has the text and time", async () => {
  const { dir, at, write } = tempFolder();
  write("a", '{"a":1,"b":2}');
  write("b", '{"b":2, "a":1}');
  utimesSync(at("a"), 60, 60);
  expect((await poll(file("a"), { dir })).text).toBe((await poll(file("b"), { dir })).text);
  const select = ({ b }, { text, modifiedAt }) => [b, text, Date.parse(modifiedAt)];
  expect((await poll(file("a", { select }), { dir })).value).toEqual([2, '{"a":1,"b":2}', 60_000]);
});

test("binary data reads as its size and hash", async () => {
  const { dir, write } = tempFolder();
  write("a", Buffer.of(0, 1, 2));
  expect((await poll(file("a"), { dir })).value).toBe("binary data, 3 bytes, sha256 ae4b3280e56e2faf");
});

test("what cannot be read is a failed poll that names the cause", async () => {
  const { dir, at, write, link } = tempFolder();
  execFileSync("mkfifo", [at("pipe")]);
  link("loop", "loop");
  write("huge", "");
  truncateSync(at("huge"), 2 ** 24 + 1);
  const causes = { none: "does not exist", pipe: "is a pipe", loop: "form a loop", huge: "16 MiB" };
  for (const [path, cause] of Object.entries(causes)) {
    expect((await poll(file(path), { dir })).error).toContain(cause);
  }
  expect((await poll(file("."), { dir })).text).toMatch(/loop -> loop\npipe {2}pipe/);
});

test("a folder changes with its files, and not with .kit, .git or what a link leads to", async () => {
  const { dir, at, write, link } = tempFolder();
  const other = tempFolder();
  const look = async () => (await poll(file("."), { dir })).text;
  write("src/a", "one");
  link("out", other.dir);
  const first = await look();
  expect(first).toMatch(/^out -> .*\nsrc\/\nsrc\/a {2}3 bytes {2}\w{16}$/);
  for (const name of [".kit/state", "src/.kit/state", ".git/index", "src/a"]) write(name, "one");
  other.write("b", "");
  expect(await look()).toBe(first);
  write("src/a", "two");
  const edited = await look();
  write("b\nc", "");
  const added = await look();
  expect(added.split("\n")).toHaveLength(4);
  rmSync(at("src/a"));
  expect(new Set([first, edited, added, await look()]).size).toBe(4);
});

test("a folder of too many entries is refused", async () => {
  const { dir, at, write } = tempFolder();
  write("a", "");
  for (let n = 0; n < 10_000; n++) linkSync(at("a"), at(`${n}`));
  expect((await poll(file("."), { dir })).error).toContain("10,000 entries");
});

test("a swap for a link out of the folder is refused, and polling goes on", async () => {
  const { dir, write, link, move } = tempFolder();
  write("in/a", "mine");
  write("elsewhere/a", "other");
  const probe = file("in/a");
  await poll(probe, { dir });
  move("in/a", "in/b");
  link("in/a", "../elsewhere/a");
  expect((await poll(probe, { dir })).error).toContain("Refused a link out of the folder");
  const linkedFromStart = file("in/a");
  for (const _ of [1, 2]) expect((await poll(linkedFromStart, { dir })).value).toBe("other");
  link("in/a", "b");
  expect((await poll(probe, { dir })).value).toBe("mine");
  move("in", "was");
  link("in", "elsewhere");
  expect((await poll(probe, { dir })).error).toContain("Refused a link");
});

test.each(["a", "..data/a"])("%s follows a swap of ..data", async (path) => {
  const { dir, write, link } = tempFolder();
  const probe = file(path);
  link("a", "..data/a");
  for (const version of ["one", "two"]) {
    write(`..${version}/a`, version);
    link("..data", `..${version}`);
    expect((await poll(probe, { dir })).value).toBe(version);
  }
});
