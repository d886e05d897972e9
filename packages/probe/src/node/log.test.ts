import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SAVED, tempFolder } from "../../test/folder.ts";
import { poll } from "../probe.ts";
import { log } from "./log.ts";

const LOGROTATE = "/usr/sbin/logrotate";

/** Every poll is a restart: a new probe, and a cursor that has been through JSON. */
async function follow(options = {}, before = "old\n") {
  const folder = tempFolder();
  folder.write("app.log", before);
  let cursor: string | undefined;
  const next = async () => {
    const reading = await poll(log("app.log", options), {
      dir: folder.dir,
      cursor: cursor && JSON.parse(cursor),
    });
    if (!reading.measured) return { error: reading.error };
    cursor = JSON.stringify(reading.stream.cursor);
    return { items: reading.stream.items, note: reading.stream.note };
  };
  const rotate = (mode) => {
    folder.write("conf", `${folder.at("app.log")} {\nrotate 50\n${mode}\n}\n`);
    chmodSync(folder.at("conf"), 0o600);
    execFileSync(LOGROTATE, ["-f", "-s", folder.at("state"), folder.at("conf")]);
  };
  return { ...folder, next, rotate, add: (text) => folder.append("app.log", text), first: await next() };
}

test("it starts at the end, and gives a line only when it is whole", async () => {
  const { first, add, next } = await follow({}, "old\nFA");
  add("T");
  expect([first, await next()]).toEqual([{ items: [] }, { items: [] }]);
  add("AL disk\n");
  expect(await next()).toEqual({ items: ["FATAL disk"] });
});

test.each(SAVED)("a log with %s, written a byte at a time, reads like a clean one", async (_, save) => {
  const { add, next } = await follow({}, "");
  const seen = [];
  for (const byte of save("café\nopen\n")) {
    add(Buffer.of(byte));
    seen.push(...(await next()).items);
  }
  expect(seen).toEqual(["café", "open"]);
});

test("match, select and mask apply in turn, and a select that throws loses no line", async () => {
  const select = (line) => JSON.parse(line.slice(2));
  const lines = 'E true\nE null\nI true\nE false\nE "took 5ms"\nE {"a":1}\nE oops\n';
  const { first } = await follow({ from: "start", match: /^E/g, select, mask: /\dms/ }, lines);
  expect(first.items).toEqual(["E true", "took <masked>", '{"a":1}', "E oops"]);
  expect(first.note).toContain("select failed");
});

test("a match that backtracks fails the poll, and a simpler one then finds the line", async () => {
  const options = { match: /^(a+)+$/ };
  const { add, next } = await follow(options);
  const line = `${"a".repeat(60)}!`;
  add(`${line}\n`);
  expect((await next()).error).toContain("The match ran past the limit of 2s");
  options.match = /^a+/;
  expect(await next()).toEqual({ items: [line] });
});

test("a log truncated and regrown past the offset is read from the start, with one note", async () => {
  const { write, next } = await follow();
  write("app.log", "new and longer\n");
  expect(await next()).toEqual({ items: ["new and longer"], note: expect.stringContaining("possible gap") });
  expect(await next()).toEqual({ items: [] });
});

test("a renamed log is finished, through a moment with no file and a writer slow to reopen", async () => {
  const { add, append, move, next } = await follow();
  add("a\nb");
  move("app.log", "kept.txt");
  expect((await next()).error).toContain("does not exist");
  add("");
  expect(await next()).toEqual({ items: ["a"] });
  append("kept.txt", "c\nd");
  add("e\n");
  expect(await next()).toEqual({ items: ["bc", "d", "e"] });
});

test("a poll between the copy and the truncation repeats nothing", async () => {
  const { add, at, write, next } = await follow();
  add("a\n");
  copyFileSync(at("app.log"), at("app.log.1"));
  expect(await next()).toEqual({ items: ["a"] });
  write("app.log", "\0\0\0\0\0\0b\n");
  expect(await next()).toEqual({ items: ["b"] });
});

test("a huge line is cut once, between characters", async () => {
  const { add, next } = await follow();
  add("€".repeat(1e6));
  expect((await next()).items).toEqual([`${"€".repeat(21_845)}… [cut at 64 KiB]`]);
  add("more\nnext\n");
  expect(await next()).toEqual({ items: ["next"] });
});

test("a redrawn line is its last frame, however many it had", async () => {
  const { add, next } = await follow();
  add(`10%\r50%\r100%\r\n${"copying 1%\r".repeat(50_000)}`);
  expect(await next()).toEqual({ items: ["100%"] });
  add("copied\n");
  expect(await next()).toEqual({ items: ["copied"] });
});

test("bytes that are not text are a size and a hash, but a stray one hides no words", async () => {
  const { add, next } = await follow();
  add(Buffer.from("\x1f\x8b\x08\0\xff\x01\ncut\0\0\0FATAL\ndone\x07\n", "latin1"));
  const binary = expect.stringMatching(/^binary data, 6 bytes, sha256 \w+$/);
  expect(await next()).toEqual({ items: [binary, "cut\0\0\0FATAL", "done\x07"] });
});

test("a flood is read in steps, and scanned further where lines are dropped", async () => {
  const lines = Array.from({ length: 2500 }, (_, n) => `${n}`);
  const { first, next, move, add } = await follow({ from: "start" }, `${lines.join("\n")}\n`);
  move("app.log", "app.log.1");
  add("new\n");
  const steps = [first.items, (await next()).items, (await next()).items];
  expect(steps.map((step) => step.length)).toEqual([1000, 1000, 501]);
  expect(steps.flat()).toEqual([...lines, "new"]);
  const wide = `${"x".repeat(32_768)}\n`.repeat(100);
  expect((await follow({ from: "start" }, wide)).first.items).toHaveLength(32);
  expect((await follow({ from: "start", match: /y/ }, `${wide}y\n`)).first.items).toEqual(["y"]);
});

test("a swap for a link out of the folder is refused after a restart", async () => {
  const { link, next } = await follow();
  const other = tempFolder();
  other.write("a", "other\n");
  link("app.log", other.at("a"));
  expect((await next()).error).toContain("Refused a link");
});

test("a damaged cursor starts afresh, with a note", async () => {
  const { dir } = await follow();
  const { stream } = await poll(log("app.log"), { dir, cursor: { live: -1 } });
  expect(stream).toMatchObject({ items: [], note: expect.stringContaining("possible gap") });
});

test.skipIf(!existsSync(LOGROTATE)).each(["create", "copytruncate"])(
  "logrotate's %s loses and repeats no line (skipped without logrotate)",
  async (mode) => {
    const steps = fc.array(fc.constantFrom("write", "rotate", "poll"), { minLength: 10, maxLength: 16 });
    const property = fc.asyncProperty(steps, async (steps) => {
      const { add, next, rotate } = await follow();
      const [written, seen] = [[], []];
      for (const step of [...steps, "poll"]) {
        if (step === "rotate") rotate(mode);
        else if (step === "write") add(`${written[written.push(`line ${written.length}`) - 1]}\n`);
        else {
          const { items, note } = await next();
          expect(note).toBeUndefined();
          seen.push(...items);
        }
      }
      expect(seen).toEqual(written);
    });
    await fc.assert(property, { seed: 1, numRuns: 20, endOnFailure: true });
  },
  180_000,
);

test.skipIf(!existsSync(LOGROTATE))(
  "lines compressed away are a noted gap (skipped without logrotate)",
  async () => {
    const { add, next, rotate } = await follow();
    add("a\n");
    rotate("create\ncompress");
    add("b\n");
    expect(await next()).toEqual({ items: ["b"], note: expect.stringContaining("possible gap") });
    expect(await next()).toEqual({ items: [] });
  },
);
