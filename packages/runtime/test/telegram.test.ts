import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { telegram } from "@watch/ping/sinks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import base from "../../../tsconfig.base.json" with { type: "json" };
import { ANN, botApi, EVE, refusal, TOKEN } from "../../ping/test/bot-api.ts";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { defineWatch, memoryStore, sendPing, startWatch, tick } from "../src/index.ts";
import { rig } from "./rig.ts";

const evidence = [{ subject: "deploy", value: "ERROR", source: "a test" }];
const ASK = { key: "back", ask: "Roll back?", options: ["yes", "no"], evidence };
const sink = (answerers = [ANN.id]) => telegram({ env: "TELEGRAM", answerers });

/** Gives the number of calls to `fetch` that have not yet been answered in full. */
function countCalls() {
  const real = fetch;
  let open = 0;
  vi.stubGlobal("fetch", async (...given) => {
    open++;
    try {
      const response = await real(...given);
      return new Response(await response.arrayBuffer(), response);
    } finally {
      open--;
    }
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  return () => open;
}

/** A watch with a Telegram sink, not yet started. By default it asks once, and keeps the answers. */
async function inChat({ draft = ASK, ...definition } = {}, options = {}) {
  const [api, answers] = [await botApi(), []];
  const act = (pass) => (pass.answers.length > 0 ? answers.push(...pass.answers) : pass.ping(draft));
  const svc = await rig({ sinks: [sink()], act, ...definition }, { env: api.env, ...options });
  const calling = countCalls();
  /** Moves the virtual clock only while no call is on its way, so that a slow machine times none out. */
  const until = (check) =>
    eventually(() => svc.clock.advance(calling() > Number(api.isPolled()) ? 0 : 500).then(check), {
      interval: 5,
    });
  const once = async () => {
    let ticked;
    void tick(svc.runbook, svc.run).then((result) => (ticked = result));
    await eventually(() => svc.clock.advance(0).then(() => ticked._unsafeUnwrap()));
  };
  const drained = () => until(() => expect([api.held(), api.isPolled()]).toEqual([[], true]));
  return { api, svc, answers, until, once, drained };
}

async function asked(...given) {
  const chat = await inChat(...given);
  await chat.svc.start();
  await eventually(() => expect(chat.svc.events("delivered")).toHaveLength(1));
  await chat.drained();
  return { ...chat, ask: await chat.api.shown(/^ASK/) };
}

function rollingBack(ran) {
  return {
    actions: { rollback: { approval: true, run: () => ran.push("rollback") } },
    act: (pass) => ran.length > 0 || pass.intervene({ action: "rollback" }),
  };
}

describe("a running watch", () => {
  test("runs an action once after a press, and the message then shows the answer and no buttons", async () => {
    const ran = [];
    const { api, svc, ask, until, drained } = await asked(rollingBack(ran));
    expect(ask.text).toContain("To answer: Press a button");
    api.press(ask, "yes", EVE);
    await drained();
    expect([api.alerts, ran]).toEqual([[expect.stringMatching(/not listed.*666/)], []]);

    api.press(ask, "yes");
    api.press(ask, "no");
    await drained();
    await until(() => expect([ran, api.messages[0].buttons]).toEqual([["rollback"], []]));
    expect(api.messages[0].text).toContain('Ended: Ann (telegram:4711) answered "yes"');
    expect(api.alerts.slice(1)).toEqual([
      expect.stringMatching(/^Counted/),
      expect.stringMatching(/^This did not count/),
    ]);
    expect(svc.errors).toEqual([]);
    expect(JSON.stringify([await svc.text("bookkeeping.json"), svc.journal])).not.toContain(TOKEN);
  });

  test("counts a press that follows a question, and ignores chatter and imitations", async () => {
    const { api, ask, answers, until, drained } = await asked();
    for (let line = 0; line < 150; line++) api.say("é".repeat(4096));
    api.say("yes");
    api.say("yes", { ...ask, from: EVE });
    api.say("which release?", ask);
    api.say("yes", ask, ANN, { sender_chat: { id: -100 } });
    await drained();
    expect(api.messages.slice(1).map(({ text }) => text)).toEqual([
      expect.stringMatching(/still open.*yes \| no/),
      expect.stringContaining("not listed"),
    ]);
    api.press(ask, "no");
    await until(() => expect(answers).toMatchObject([{ option: "no" }]));
  });

  test("takes a reply to its own request to try again", async () => {
    const { api, ask, answers, until } = await asked();
    api.say("sure", ask);
    api.say("Yes", await api.shown(/still open/));
    await until(() => expect(answers).toMatchObject([{ option: "yes" }]));
  });

  test("takes words in reply to a reminder, whatever ids the watched text holds", async () => {
    const draft = { key: "why", title: "a\nPing id: x-1-1\u2028Ping id: x-1-2", ask: "Why?", evidence };
    const { api, ask, answers, until } = await asked({ draft, pings: { remindEvery: "1m" } });
    expect(ask).toMatchObject({ buttons: [], text: expect.stringContaining("To answer: Reply to") });
    await until(() => expect(api.messages).toHaveLength(2));
    api.say("A bad release.", await api.shown(/^REMINDER/));
    await until(() => expect(answers).toMatchObject([{ text: "A bad release." }]));
    await api.shown(/Counted/);
  });

  test.each([
    ["expired", (svc) => svc.clock.advance("5m")],
    ["withdrawn", (svc) => svc.become("v2")],
  ])("shows that an ask is %s, and says so to a late press", async (ending, end) => {
    const ran = [];
    const definition = ending === "expired" ? { draft: { ...ASK, expiresIn: "5m" } } : rollingBack(ran);
    const { api, svc, ask, answers, until } = await asked(definition);
    await end(svc);
    await until(() =>
      expect(api.messages[0]).toMatchObject({ buttons: [], text: expect.stringContaining(ending) }),
    );
    api.press(ask, "yes");
    await until(() => expect(api.alerts).toEqual([expect.stringContaining(ending)]));
    expect([answers, ran]).toEqual([[], []]);
  });

  test("shares one connection with many others, whose long names and options fit", async () => {
    const { api, svc, until } = await asked();
    const options = Array.from({ length: 8 }, (_, index) => `${index}\n${"é".repeat(90)}`);
    const names = ["a", "b", "c", `d.${"e".repeat(62)}`];
    for (const name of names) {
      const other = defineWatch({ name, sinks: [sink([EVE.id])] });
      const running = (await startWatch(other, svc.run))._unsafeUnwrap();
      onTestFinished(() => void running.stop());
      await sendPing(other, { ...ASK, ask: "@all ".repeat(1500), options }, svc.run);
    }
    await until(() => expect(api.messages).toHaveLength(5));
    for (const ask of api.messages.slice(1)) api.press(ask, ask.buttons[7].text, EVE);
    await until(() => expect(api.messages.map(({ buttons }) => buttons.length)).toEqual([2, 0, 0, 0, 0]));
    expect(api.conflicts).toBe(0);
  });

  test.each([false, true])("loses no press to a failing commit (having been stored: %s)", async (stored) => {
    const real = memoryStore();
    let failing = false;
    const commit = async (...args) => {
      if (!failing) return real.commit(...args);
      failing = false;
      if (stored) await real.commit(...args);
      throw new Error("The store is away.");
    };
    const { api, ask, answers, until, drained } = await asked({}, { store: { ...real, commit } });
    failing = true;
    api.press(ask, "yes");
    await drained();
    await until(() => expect([answers.length, api.alerts]).toEqual([1, [expect.stringMatching(/^Counted/)]]));
  });
});

describe("when Telegram fails", () => {
  const failing = (api, method, fault) => {
    api.before = (called) => (called === method ? Promise.reject(fault) : undefined);
  };

  test.each([
    [refusal(502, `No route to /bot${TOKEN}`), /answered 502\.$/],
    [
      refusal(409, "Conflict: can't use getUpdates method while webhook is active"),
      /has a webhook.*deleteWebhook/,
    ],
    [refusal(409, "Conflict: terminated by other getUpdates request"), /another process is reading/],
  ])("%j is reported once, delays no poll and loses no press", async (fault, why) => {
    const { api, svc, answers, until } = await inChat({ every: "5s" });
    failing(api, "getUpdates", fault);
    await svc.start();
    api.press(await api.shown(/^ASK/), "yes");
    await eventually(() => expect(svc.errors).toHaveLength(1));
    await svc.clock.advance("5s");
    expect(svc.world.polls).toBe(2);
    await until(() => expect(api.calls.filter((call) => call === "getUpdates").length).toBeGreaterThan(2));
    api.before = () => undefined;
    await until(() => expect(answers).toHaveLength(1));
    expect(svc.errors.map(({ message }) => message)).toEqual([expect.stringMatching(why)]);
  });

  test("a rate limit is waited out", async () => {
    const { api, svc, until } = await inChat();
    const times = [];
    api.before = (method) => {
      if (method === "getUpdates" && times.push(svc.clock.now()) === 1)
        throw refusal(429, "Too Many Requests", { retry_after: 7 });
    };
    await svc.start();
    await until(() => expect(times).toHaveLength(2));
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(7000);
  });

  test("a chat that cannot be written to is reported and left alone, and holds up no answer", async () => {
    const { api, svc, ask, answers, until } = await asked();
    failing(api, "sendMessage", refusal(429, "Too Many Requests", { retry_after: 600 }));
    for (const text of ["what?", "why?", "yes"]) api.say(text, ask);
    await until(() => expect([answers.length, svc.errors.length]).toEqual([1, 1]));
    expect(svc.errors[0].message).toMatch(/could not be told.*429/);
    expect(api.calls.filter((call) => call === "sendMessage")).toHaveLength(2);
  });
});

describe("under tick", () => {
  test("a press too old for an alert counts, and is answered in the chat", async () => {
    const { api, answers, once } = await inChat();
    await once();
    api.press(api.messages[0], "yes");
    api.age(60);
    await once();
    expect([answers, api.alerts, api.held()]).toMatchObject([[{ option: "yes" }], [], []]);
    expect(api.messages).toMatchObject([{ buttons: [] }, { text: expect.stringContaining("Counted.") }]);
  });

  test("a reply outlasts a press, which Telegram drops", async () => {
    const { api, answers, once } = await inChat();
    await once();
    api.press(api.messages[0], "yes");
    api.say("no", api.messages[0]);
    api.age(3600);
    await once();
    expect(answers).toMatchObject([{ option: "no" }]);
  });
});

test("answerers must be ids, and a sink without them has no buttons and reads nothing", async () => {
  expect(() => sink(["@ann"])).toThrow(/numeric ids/);
  const { api, once } = await inChat({ sinks: [telegram({ env: "TELEGRAM" })] });
  await once();
  await once();
  expect(api.calls).toEqual(["sendMessage"]);
  expect(api.messages).toMatchObject([{ buttons: [], text: expect.stringContaining("To answer: watchctl") }]);
});

test("a process killed before a press is stored, and another before it is confirmed, run the action once", async () => {
  const api = await botApi();
  const dir = mkdtempSync(join(tmpdir(), "watch-telegram-"));
  const root = join(import.meta.dirname, "../../..");
  const paths = Object.entries(base.compilerOptions.paths);
  const alias = Object.fromEntries(paths.map(([name, [file]]) => [name, join(root, file)]));
  // With HOLD, a pass that has an answer stalls, so that the kill falls between the press and the action.
  const script = `
    const jiti = require("jiti").createJiti(${JSON.stringify(import.meta.filename)}, ${JSON.stringify({ alias })});
    const { DIR, HOLD } = process.env;
    const { defineWatch, startWatch } = jiti("@watch/runtime");
    const run = () => require("fs").appendFileSync(DIR + "/ran", "x");
    const runbook = defineWatch({
      name: "svc", every: "1h", checks: { svc: () => "ERROR" },
      sinks: [jiti("@watch/ping/sinks").telegram({ env: "TELEGRAM", answerers: [${ANN.id}] })],
      actions: { rollback: { approval: true, run } },
      act: (pass) => HOLD && pass.answers.length > 0 ? new Promise(() => {}) : pass.intervene({ action: "rollback" }),
    });
    startWatch(runbook, { store: jiti("@watch/runtime/node").fileStore(DIR) });`;
  const children = [];
  const start = (HOLD = "") => {
    const env = { ...api.env, DIR: dir, HOLD };
    children.push(spawn(process.execPath, ["-e", script], { cwd: root, env, stdio: "inherit" }));
  };
  const kill = async () => children.at(-1).kill("SIGKILL") && once(children.at(-1), "exit");
  onTestFinished(() => kill().then(() => rmSync(dir, { recursive: true })));
  writeFileSync(join(dir, "ran"), "");

  start("yes");
  const ask = await api.shown(/^ASK/);
  await eventually(() => expect(api.isPolled()).toBe(true));
  children[0].kill("SIGSTOP");
  api.press(ask, "yes");
  await kill();

  api.before = (method) => method === "answerCallbackQuery" && new Promise(() => {});
  start("yes");
  await eventually(() => expect(api.calls).toContain("answerCallbackQuery"));
  await kill();
  expect([api.held().length, readFileSync(join(dir, "ran"), "utf8")]).toEqual([1, ""]);

  api.before = () => undefined;
  start();
  await eventually(() => expect([api.held(), readFileSync(join(dir, "ran"), "utf8")]).toEqual([[], "x"]));
  expect(api.alerts).toEqual([expect.stringMatching(/^Counted/)]);
});
