import { once } from "node:events";
import { appendFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { project } from "./project.ts";

// It ends a child that hangs, and says nothing of speed.
vi.setConfig({ testTimeout: 600_000 });

const KIB = 1024;
const MIB = 1024 * KIB;
const OUTPUT = 16 * MIB;

/** A project whose processes die past `heap` MiB, and the one watch in it. */
function capped(name, heap) {
  const app = project({ NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --max-old-space-size=${heap}` });
  const kept = (file) => `.kit/watch/${name}/${file}`;
  const succeeds = async (...args) => {
    const { code, stdout, stderr } = await app.ctl(...args);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  /** One poll by a new process. It gives the wake line, if there is one. */
  const poll = async () => {
    const stdout = await succeeds("run", name, "--once", "--now");
    expect(stdout).toMatch(/^(.{1,500}\n)?$/);
    return stdout;
  };
  return {
    ...app,
    kept,
    succeeds,
    poll,
    size: (file) => statSync(join(app.dir, kept(file))).size,
    arm: (...flags) => succeeds("arm", name, "--every", "1h", "--timeout", "9m", "--force", ...flags),
    armModule: (definition) =>
      app.write(
        `watches/${name}.watch.mjs`,
        `import { readFileSync } from "node:fs";
        import { fromFunction } from "@watch/probe";
        import { defineWatch } from "@watch/runtime";
        const state = () => readFileSync("state", "utf8");
        export default defineWatch({ name: "${name}", every: "1h", ${definition} });`,
      ),
    /** A lone failure is skipped, so it takes two polls to hear of one. */
    async refusal() {
      expect(await poll()).toBe("");
      return poll();
    },
    status: async () => JSON.parse(await succeeds("status", name, "--json")).watches[0],
  };
}

/** Lines of two-byte characters, so that the size in bytes is far from the length. */
function textOf(bytes, first) {
  const line = `${"é".repeat(31)}.\n`;
  const head = `${first}\n${line.repeat(Math.floor(bytes / 64) - 1)}`;
  return head + "x".repeat(bytes - Buffer.byteLength(head));
}

const nested = (levels, core) => `${"[".repeat(levels)}${core}${"]".repeat(levels)}`;

async function serve(app, encoding) {
  const server = createServer((_, response) => {
    const body = app.read("state");
    response.writeHead(200, encoding && { "content-encoding": encoding });
    response.end(encoding ? gzipSync(body, { level: 1 }) : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return app.arm("--url", `http://127.0.0.1:${server.address().port}/`);
}

describe("16 MiB of output", () => {
  test.each([
    ["command", (app) => app.arm("--probe", "cat state")],
    ["http", (app) => serve(app)],
    ["gzip", (app) => serve(app, "gzip")],
    ["file", (app) => app.arm("--file", "state")],
    ["function", (app) => app.armModule(`checks: { function: fromFunction(state, { timeout: "9m" }) }`)],
  ])("from a %s probe is watched, and a byte more is refused", async (name, arm) => {
    const app = capped(name, 384);
    app.write("state", "first");
    await arm(app);
    expect(await app.poll()).toBe("");

    app.write("state", textOf(OUTPUT + 1, "too large"));
    expect(await app.refusal()).toMatch(/cannot measure: .*limit of 16 MiB/);

    app.write("state", textOf(OUTPUT, "largest"));
    expect(await app.poll()).toMatch(/\+ largest .*measurable again/);
    expect(await app.status()).toMatchObject({ health: "alive", wakes: 2 });
    expect(app.size("bookkeeping.json")).toBeLessThan(2.1 * OUTPUT);
    expect(app.size("journal.jsonl") + app.size("ledger.md")).toBeLessThan(32 * KIB);
  });

  test("is compared line by line across restarts, and unchanged polls of it write nothing", async () => {
    const app = capped("large", 512);
    app.write("state", textOf(OUTPUT, "before"));
    await app.arm("--file", "state", "--every", "0.05");
    await app.poll();
    app.write("state", textOf(OUTPUT, "behind"));
    expect(await app.poll()).toMatch(/^CHANGE large: \+ behind \| - before \(/);

    const { polls } = await app.status();
    const run = app.start("run");
    const pollsReach = (count) =>
      eventually(async () => expect((await app.status()).polls).toBeGreaterThanOrEqual(count), {
        timeout: 300_000,
        interval: 1000,
      });
    await pollsReach(polls + 1);
    const written = () => statSync(join(app.dir, app.kept("bookkeeping.json"))).mtimeMs;
    const before = written();
    await pollsReach((await app.status()).polls + 2);
    expect(written()).toBe(before);
    expect([await run.end(), run.stdout]).toEqual([0, ""]);
  });

  test("in one line of a log is cut, and holds up no later line", async () => {
    const app = capped("log", 64);
    app.write("state", "");
    await app.arm("--log", "state");
    await app.poll();
    appendFileSync(join(app.dir, "state"), `${"é".repeat(OUTPUT / 2)}x\nFATAL\n`);
    const { changes } = await app.json("run", "--once", "--now");
    expect(changes[0].added).toEqual([`${"é".repeat(32 * KIB)}… [cut at 64 KiB]`, "FATAL"]);
    expect(await app.poll()).toBe("");
  });
});

describe("200 levels of nesting", () => {
  test.each([
    ["function", (app) => app.armModule("checks: { function: () => JSON.parse(state()) }")],
    ["file", (app) => app.arm("--file", "state")],
    ["http", (app) => serve(app)],
    ["cel", (app) => app.arm("--probe", "cat state", "--select", "json")],
  ])("from a %s probe are watched, and one more is refused", async (kind, arm) => {
    const app = capped(kind, 96);
    app.write("state", nested(200, 1));
    await arm(app);
    await app.poll();
    app.write("state", nested(201, 1));
    expect(await app.refusal()).toMatch(/cannot measure: .*limit of 200 levels/);
    app.write("state", nested(200, 2));
    expect(await app.poll()).toMatch(/\[0\]: 1 → 2 \[measurable again/);
  });

  test("around a megabyte of items do not multiply it", async () => {
    const app = capped("wide", 96);
    await app.arm("--file", "state");
    for (const first of [1, 2]) {
      app.write("state", nested(200, `${first}${",0".repeat(MIB / 2)}`));
      expect((await app.poll()).startsWith("CHANGE")).toBe(first === 2);
    }
    expect(app.size("bookkeeping.json")).toBeLessThan(3 * MIB);
  });

  test("in a field that a JSON runbook declares reach the ledger, and more are refused", async () => {
    const app = capped("field", 192);
    const declare = (levels) => {
      const line = `{ class: "trap", key: "deep", text: "It is deep.", fields: { shape: ${nested(levels, 1)} } }`;
      app.write("watches/field.watch.json", `{ checks: { up: { command: "true" } }, standing: [${line}] }`);
    };
    declare(200);
    await app.poll();
    for (const levels of [201, 400_000]) {
      declare(levels);
      const { code, stderr } = await app.ctl("run", "--once");
      expect([code, stderr]).toEqual([2, expect.stringMatching(/fields\.shape: .*limit of 200 levels/)]);
    }
    const { lines } = await app.json("ledger", "show", "field");
    expect(JSON.stringify(lines[0].fields.shape)).toBe(nested(200, 1));
  });

  const at = '"at":"2026-03-01T00:00:00Z"';
  test.each([
    ["a trace", ["replay", "rows"], (value) => `{${at},"state":${value}}`, "1 poll"],
    [
      "evidence",
      ["measure", "--evidence", "rows", "--by", "model"],
      (value) => `{${at},"type":"spend","agent":"a","model":"small","usd":1,"extra":${value}}`,
      "small",
    ],
  ])("in a row of %s are read, and more are refused", async (_, args, row, result) => {
    const app = capped("rows", 64);
    app.write("rows", row(nested(200, 1)));
    expect(await app.succeeds(...args)).toContain(result);
    for (const levels of [201, 8_000_000]) {
      app.write("rows", row(nested(levels, 1)));
      const { code, stderr } = await app.ctl(...args);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/line 1: .*limit of 200 levels/)]);
    }
  });
});

describe("a ledger", () => {
  const trap = (name, key, text) => ["ledger", "add", name, "--class", "trap", "--key", key, "--text", text];

  test("keeps a line of nearly 16 KiB through a pass, and refuses a longer one", async () => {
    const app = capped("line", 64);
    const text = "é".repeat(8 * KIB - 16);
    await app.succeeds(...trap("line", "long", text));
    const { code, stderr } = await app.ctl(...trap("line", "long", "é".repeat(8 * KIB)));
    expect([code, stderr]).toEqual([2, expect.stringContaining("16 KiB")]);
    await app.arm("--probe", "true");
    await app.poll();
    const [first, second] = (await app.json("ledger", "show", "line")).lines;
    expect([first.text, second.class]).toEqual([text, "board"]);
  });

  test("of nearly 32 MiB refuses a line that does not fit, and still serves a pass", async () => {
    const app = capped("full", 384);
    const traps = Array.from(
      { length: 32 * KIB - 8 },
      (_, at) => `${`- \`t${at}\` It`.padEnd(KIB - 1, " lies")}\n`,
    );
    app.write("state", "before");
    await app.arm("--file", "state");
    await app.poll();
    const before = app.read(app.kept("ledger.md")).replace("### Traps\n", `### Traps\n${traps.join("")}`);
    app.write(app.kept("ledger.md"), before);

    const { stdout, stderr } = await app.ctl(...trap("full", "over", "x".repeat(8 * KIB)));
    expect(stdout + stderr).toContain("limit of 32 MiB");
    expect(app.read(app.kept("ledger.md")) === before).toBe(true);

    app.write("state", "after");
    expect(await app.poll()).toContain("before → after");
    expect(app.read(app.kept("ledger.md")).includes(traps.join(""))).toBe(true);
    expect(await app.status()).toMatchObject({ health: "alive", wakes: 1 });
  });
});

test("a name of 64 characters is watched, and one of 65 is refused", async () => {
  const name = "a.b_c-9z".repeat(8);
  const app = capped(name, 64);
  app.write("state", "before");
  const { code, stderr } = await app.ctl("arm", `${name}x`, "--file", "state");
  expect([code, stderr]).toEqual([2, expect.stringContaining("1 to 64 characters")]);
  expect(Object.keys(app.files())).toEqual(["state"]);

  await app.arm("--file", "state");
  await app.poll();
  app.write("state", "after");
  expect(await app.poll()).toContain(`CHANGE ${name}: before → after`);
  expect(await app.status()).toMatchObject({ name, wakes: 1 });
});

test("a stored register takes a 1,000th state, and forgets the oldest for the next", async () => {
  const app = capped("states", 64);
  const file = app.kept("bookkeeping.json");
  const become = async (state) => {
    app.write("state", state);
    expect(await app.poll()).toContain(`→ ${state}`);
    const { past } = JSON.parse(app.read(file)).gate.tracks.states.register;
    return [past.length + 1, past[0].fingerprint];
  };
  app.write("state", "a");
  await app.arm("--file", "state");
  await app.poll();
  const book = JSON.parse(app.read(file));
  const { register, at } = book.gate.tracks.states;
  register.past = Array.from({ length: 998 }, (_, n) => ({
    ...register.present,
    fingerprint: `${n}`,
    polledAt: at,
  }));
  app.write(file, JSON.stringify(book));

  expect(await become("b")).toEqual([1000, "0"]);
  expect(await become("c")).toEqual([1000, "1"]);
  expect(app.size("bookkeeping.json")).toBeLessThan(128 * KIB);
});

test("the journal rotates at 4 MiB, and a report reads both files", async () => {
  const app = capped("journal", 64);
  await app.arm("--file", "state");
  const become = (state) => {
    app.write("state", state);
    return app.poll();
  };
  const fillTo = (size) =>
    appendFileSync(
      join(app.dir, app.kept("journal.jsonl")),
      `${"{}".padEnd(size - app.size("journal.jsonl") - 1)}\n`,
    );
  const told = async () => JSON.stringify(await app.json("report", "journal")).match(/"to":"\w+"/g);
  await become("a");
  await become("b");
  fillTo(4 * MIB - 1);
  await become("c");
  expect(app.size("journal.1.jsonl")).toBeGreaterThan(4 * MIB);
  expect(await told()).toEqual(['"to":"b"', '"to":"c"']);

  fillTo(4 * MIB);
  await become("d");
  expect(app.size("journal.1.jsonl")).toBe(4 * MIB);
  expect(await told()).toEqual(['"to":"d"']);
});

test("patterns that would backtrack for ever end, given as text or as code", async () => {
  const app = capped("pattern", 96);
  const line = `${"a".repeat(100)}!`;
  app.write("state", line);
  await app.arm("--file", "state", "--mask", "(a+)+$", "--select", 'text + string(text.matches("(a+)+$"))');
  await app.poll();
  expect(app.read(app.kept("ledger.md"))).toContain(`${line}false`);

  const coded = capped("coded", 96);
  coded.write("state", line);
  coded.armModule("checks: { coded: fromFunction(state, { mask: /(a+)+$/ }) }");
  await coded.poll();
  expect(coded.read(coded.kept("journal.jsonl"))).toContain("A mask ran past the limit of 2s");
});
