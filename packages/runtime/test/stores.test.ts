import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { checkStore, virtualClock } from "@watch/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import base from "../../../tsconfig.base.json" with { type: "json" };
import { kvStore, memoryStore, tick } from "../src/index.ts";
import { fileStore } from "../src/node/file-store.ts";
import { rig, START } from "./rig.ts";

const ROOT = resolve(import.meta.dirname, "../../..");
const nobody = { signOfLife: () => undefined, changed() {} };
const create = (document, text) => [{ document, text, version: undefined }];

function folder() {
  const dir = fs.mkdtempSync(join(tmpdir(), "watch-store-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
}

function database(clock = virtualClock(START)) {
  const data = new Map();
  const kv = {
    get: async (key) => data.get(key) ?? null,
    compareAndSet: async (key, expected, next) => data.get(key) === expected && Boolean(data.set(key, next)),
  };
  const open = (options) => kvStore(kv, { clock, ...options });
  /** A handle whose timers never fire, as in a process that is paused or dead. */
  const frozen = () => open({ clock: { now: clock.now, after: () => () => {} } });
  return { data, kv, clock, open, frozen };
}

/** Runs `body` in a real process with a file `store`, and gives what it returns. The process stays alive. */
async function inProcess(dir, body, before = "") {
  const paths = Object.entries(base.compilerOptions.paths).sort(([a], [b]) => b.length - a.length);
  const alias = Object.fromEntries(paths.map(([name, [file]]) => [name, join(ROOT, file)]));
  const script = `${before}
    const jiti = require("jiti").createJiti(${JSON.stringify(import.meta.filename)}, ${JSON.stringify({ alias })});
    const store = jiti("../src/node/file-store.ts").fileStore(${JSON.stringify(dir)});
    const claim = (watch) => store.claim(watch, { signOfLife() {}, changed() {} });
    process.stdin.resume();
    (async () => { ${body} })().then((result) => console.log(JSON.stringify(result)));`;
  const child = spawn(process.execPath, ["-e", script], { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  onTestFinished(() => void kill());
  return { child, kill, result: JSON.parse(await once(child.stdout, "data")) };
}

function fakePulse() {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
}

const SUBJECTS = {
  memory: { create: memoryStore, wait: async () => {} },
  "key-value": {
    create() {
      const db = database();
      return { ...db.open(), db };
    },
    reopen: ({ db }) => db.open(),
    killOwner: async ({ db }, watch) => (await db.frozen().claim(watch, nobody)).epoch,
    wait: ({ db }) => db.clock.advance("10s"),
  },
  file: {
    create() {
      fakePulse();
      const dir = folder();
      return { ...fileStore(dir), dir };
    },
    // By another path it is another store object, with a kernel lock of its own.
    reopen({ dir }) {
      const link = join(folder(), "link");
      fs.symlinkSync(dir, link);
      return fileStore(link);
    },
    async killOwner({ dir }, watch) {
      const { result, kill } = await inProcess(dir, `return claim("${watch}")`);
      await kill();
      return result.epoch;
    },
    wait: async () => void vi.advanceTimersByTime(5000),
  },
};

describe.each(Object.keys(SUBJECTS))("the %s store", (kind) => {
  for (const { name, run } of checkStore(SUBJECTS[kind])) test(name, run);
});

describe("checkStore", () => {
  const rewriting = (change) => (store) => ({
    commit: (watch, writes, epoch) =>
      store.commit(
        watch,
        writes.map((write) => ({ ...write, text: change(write.text) })),
        epoch,
      ),
  });
  test.each([
    ["ignores the epoch", /fences/, (store) => ({ commit: (watch, writes) => store.commit(watch, writes) })],
    ["drops NULs", /any text/, rewriting((text) => text.replaceAll("\0", ""))],
    ["cuts text at 1 MiB", /any text/, rewriting((text) => text.slice(0, 2 ** 20))],
    [
      "lets the last writer win",
      /concurrent edits/,
      (store) => ({
        async commit(watch, writes, epoch) {
          const fresh = async (write) => ({
            ...write,
            version: (await store.load(watch, write.document))?.version,
          });
          for (;;) {
            const committed = await store.commit(watch, await Promise.all(writes.map(fresh)), epoch);
            if (committed.outcome !== "conflict") return committed;
          }
        },
      }),
    ],
    [
      "checks each version only as it writes",
      /writes nothing/,
      (store) => ({
        async commit(watch, writes, epoch) {
          const versions = [];
          for (const write of writes) {
            const committed = await store.commit(watch, [write], epoch);
            if (!committed.versions) return committed;
            versions.push(...committed.versions);
          }
          return { outcome: "committed", versions };
        },
      }),
    ],
    [
      "grants every claim",
      /one of many/,
      () => ({ claim: async () => ({ epoch: 1, release: async () => {} }) }),
    ],
    [
      "never tells the owner",
      /tells it/,
      (store) => ({
        claim: (watch, claimant) => store.claim(watch, { ...claimant, changed() {} }),
      }),
    ],
    ["has no sign of life", /sign of life/, () => ({ signOfLife: async () => undefined })],
    [
      "merges equal log lines",
      /lines unchanged/,
      (store) => ({
        append: (watch, log, lines) => store.append(watch, log, [...new Set(lines)]),
      }),
    ],
  ])("fails a store that %s", async (_, expected, plant) => {
    const failed = [];
    const planted = () => {
      const store = memoryStore();
      return { ...store, ...plant(store) };
    };
    for (const { name, run } of checkStore({ ...SUBJECTS.memory, create: planted }))
      await run().catch(({ code }) => code === "store-check" && failed.push(name));
    expect(failed).toContainEqual(expect.stringMatching(expected));
  });

  test("fails a store that never replaces a dead owner", async () => {
    const killOwner = async (store, watch) => (await store.claim(watch, nobody)).epoch;
    await expect(
      checkStore({ ...SUBJECTS.memory, killOwner })
        .at(-1)
        .run(),
    ).rejects.toThrow(/dead owner/);
  });
});

describe("kvStore", () => {
  test("carries a watch from one tick to the next", async () => {
    const { runbook, clock, world } = await rig();
    const db = database(clock);
    const once = async () => (await tick(runbook, { store: db.open(), clock }))._unsafeUnwrap().wakes;
    await once();
    world.state = "DOWN";
    await clock.advance("1m");
    expect(await once()).toMatchObject([{ changes: [{ from: "UP", to: "DOWN" }] }]);
    await clock.advance("1m");
    expect(await once()).toEqual([]);
  });

  test("hands over a lease when it expires and no sooner, with the last sign of life", async () => {
    const { kv, open, clock } = database();
    const sign = { polls: 7, polledAt: START, nextPollAt: null };
    let reachable = true;
    const get = (key) => (reachable ? kv.get(key) : Promise.reject(new Error("unreachable")));
    const changed = vi.fn();
    await kvStore({ ...kv, get }, { clock }).claim("svc", { signOfLife: () => sign, changed });
    await clock.advance("15s");
    reachable = false;
    await clock.advance("59s");
    expect(await open().claim("svc", nobody)).toHaveProperty("owner");
    await clock.advance("1s");
    expect(await open().claim("svc", nobody)).toMatchObject({ predecessor: sign });
    reachable = true;
    await clock.advance("5m");
    expect(changed).toHaveBeenCalledOnce();
  });

  test("an owner that is paused for minutes in mid-pass writes nothing once another has taken over", async () => {
    const { data, kv, open, clock } = database();
    let resume;
    const act = async (pass) => {
      await new Promise((resolve) => (resume = resolve));
      pass.record({ class: "trap", key: "late", text: "It came from the former owner." });
    };
    const store = kvStore(kv, { clock: { now: clock.now, after: () => () => {} } });
    const paused = await (await rig({ act }, { store })).start();
    await clock.advance("5m");
    const successor = await open().claim("svc", nobody);
    const head = data.get("watch:svc/head");
    resume();
    await paused.clock.advance("5m");
    expect(data.get("watch:svc/head")).toBe(head);
    expect(await paused.watch.done).toMatchObject({ error: { code: "fenced" } });
    await successor.release();
  });

  test("leaves no timer after a release, even one during a renewal", async () => {
    const timers = new Set();
    const after = (_, fire) => timers.add(fire) && (() => timers.delete(fire));
    const { open } = database({ now: () => START, after });
    await (await open().claim("svc", nobody)).release();
    const claim = await open().claim("svc", nobody);
    await Promise.all([...[...timers].map((fire) => fire()), claim.release()]);
    expect(timers.size).toBe(0);
    expect(await open().claim("svc", nobody)).toHaveProperty("epoch");
  });

  test("keeps archives out of the watch's key, and loses none if moving one fails", async () => {
    const { kv, data, open } = database();
    const compareAndSet = (key, ...rest) =>
      key.includes("archive") ? Promise.reject(new Error("down")) : kv.compareAndSet(key, ...rest);
    await kvStore({ ...kv, compareAndSet }).commit("svc", create("archive/day.md", "history"));
    const before = await open().load("svc", "archive/day.md");
    await open().commit("svc", create("ledger.md", "live"));
    expect(data.get("watch:svc/head")).not.toContain("history");
    expect(await open().load("svc", "archive/day.md")).toEqual({ ...before, text: "history" });
  });

  test.each([
    ["", "damaged"],
    ['{"format":1}', "damaged"],
    ['{"format":2}', "newer-format"],
  ])("refuses the value %j, and leaves it", async (value, code) => {
    const { data, open } = database();
    await open().commit("svc", create("ledger.md", "live"));
    data.set("watch:svc/head", value);
    await expect(open().claim("svc", nobody)).rejects.toMatchObject({ code });
    await expect(open().commit("svc", create("ledger.md", "new"))).rejects.toMatchObject({ code });
    expect([data.get("watch:svc/head"), await open().list()]).toEqual([value, ["svc"]]);
  });

  test("names what is wrong with an adapter", async () => {
    const { kv } = database();
    const write = (changes) => kvStore({ ...kv, ...changes }).commit("svc", create("ledger.md", ""));
    expect(() => kvStore({ get: kv.get })).toThrow(/compareAndSet/);
    expect(() => kvStore(kv, { lease: "soon" })).toThrow(/lease/);
    await expect(write({ get: () => ({}) })).rejects.toThrow(/JSON parsing/);
    await expect(write({ compareAndSet: () => "OK" })).rejects.toThrow(/true or false/);
  });
});

describe("owning files", () => {
  test("a paused owner keeps its watch, and a killed one loses it at once though its PID is in use again", async () => {
    const dir = folder();
    const { child, kill } = await inProcess(dir, 'return claim("svc")');
    child.kill("SIGSTOP");
    expect((await fileStore(dir).claim("svc", nobody)).owner).toContain(`process ${child.pid}`);
    await kill();

    // Every trace of the dead process is made to bear this one's PID.
    const ours = (text) => text.replace(new RegExp(`\\b${child.pid}\\b`, "g"), process.pid);
    const [processes, owner] = [".processes", "svc/.owner.json"].map((path) => join(dir, ".kit/watch", path));
    for (const file of fs.readdirSync(processes))
      fs.renameSync(join(processes, file), join(processes, ours(file)));
    fs.writeFileSync(owner, ours(fs.readFileSync(owner, "utf8")));
    expect(fs.readFileSync(owner, "utf8")).toContain(`"id":"${process.pid}-`);
    const claim = await fileStore(dir).claim("svc", nobody);
    expect(fs.readdirSync(processes)).toHaveLength(1);
    await claim.release();
  });

  test("many watches share one lock and one sign of life", async () => {
    fakePulse();
    const dir = folder();
    const processes = () => fs.readdirSync(join(dir, ".kit/watch/.processes")).sort();
    const signOfLife = () => ({ polls: 1, polledAt: START, nextPollAt: null });
    const claims = [];
    for (let at = 0; at < 100; at++)
      claims.push(await fileStore(dir).claim(`w${at}`, { ...nobody, signOfLife }));
    vi.advanceTimersByTime(5000);
    expect(processes().map((file) => file.split(".")[1])).toEqual(["json", "lock"]);
    expect(vi.getTimerCount()).toBe(1);
    for (const claim of claims) await claim.release();
    expect([processes(), vi.getTimerCount()]).toEqual([[], 0]);
  });

  test("without the native lock, reading works and writing is refused by name", async () => {
    const dir = folder();
    await fileStore(dir).commit("svc", create("ledger.md", "kept"));
    const uninstall = `const Module = require("module"), find = Module._resolveFilename;
      Module._resolveFilename = (name, ...rest) => find.call(Module, name === "fs-native-extensions" ? "absent" : name, ...rest);`;
    const body = `const codeOf = (work) => work.catch(({ code }) => code);
      return [(await store.load("svc", "ledger.md")).text, await store.list(), await codeOf(claim("svc")), await codeOf(store.commit("svc", []))]`;
    const { result } = await inProcess(dir, body, uninstall);
    expect(result).toEqual(["kept", ["svc"], "no-file-locks", "no-file-locks"]);
  });
});
