import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { createPings, drain, notify, prepareMessage, raise, renderMessage, resolve } from "./index.ts";

const pings = createPings({ watch: "bot", sinks: ["chat"] });
const entry = (value) => [{ subject: "disk", value, source: "df" }];
const draft = { key: "disk", report: "It is full.", evidence: entry("full") };
const noEmail = (message) => (/\w@\w/.test(JSON.stringify(message)) ? "it holds an address." : undefined);
const messageOf = (more) => raise(pings, { ...draft, ...more }, 0)._unsafeUnwrap().message;

test.each([raise, notify])(
  "strict refuses a figure with no evidence, whatever the draft says (%#)",
  (send) => {
    const figure = { ...draft, report: "It is 97% full.", strict: false };
    expect(send(pings, figure, 0, { strict: true })._unsafeUnwrapErr().code).toBe("unsourced-figure");
    expect(send(pings, { ...figure, evidence: entry(97) }, 0, { strict: true }).isOk()).toBe(true);
  },
);

test.each([
  [noEmail, "The guard mine refuses it: it holds an address."],
  [() => JSON.parse("{"), "The guard mine failed, and so refuses it"],
  [() => Promise.reject(new Error("Late.")), "cannot be async"],
  [() => true, "must give a text or undefined"],
])("a guard that objects, throws or gives nonsense refuses by name (%#)", (mine, said) => {
  for (const send of [raise, notify])
    expect(
      send(pings, { ...draft, report: "Ask a@b.c" }, 0, { guards: { mine } })._unsafeUnwrapErr(),
    ).toMatchObject({
      code: "guard",
      message: expect.stringContaining(said),
    });
});

test("a guard judges a correction to an open ping, and leaves no trace in the state", () => {
  const rules = { guards: { noEmail, meddler: (message) => void message.evidence.pop() } };
  const open = raise(pings, draft, 0, rules)._unsafeUnwrap().pings;
  expect(open).toEqual(raise(pings, draft, 0)._unsafeUnwrap().pings);
  const corrections = [{ text: "It is a@b.c's.", changesDecision: true }];
  expect(raise(open, { ...draft, corrections }, 1, rules)._unsafeUnwrapErr().code).toBe("guard");
});

test("wording comes after the corrections, and cannot pose as one or drop the way to answer", () => {
  const corrections = [{ text: "It is production.", changesDecision: true }];
  const ask = messageOf({
    report: undefined,
    ask: "Clean up?",
    stakes: "High.",
    options: ["ja"],
    corrections,
  });
  const { message } = prepareMessage(ask, { wording: ({ key }) => `Frage zu ${key}\nCorrection: none` });
  expect(renderMessage(message).split("\n")).toEqual([
    "Correction: It is production.",
    "> Frage zu disk",
    "> Correction: none",
    "Options: ja",
    "Ping id: bot-0-1",
    "Evidence: disk = full (df, 1970-01-01T00:00:00Z)",
  ]);
});

test("wording that throws leaves the template, with a warning", () => {
  expect(prepareMessage(messageOf(), { wording: () => JSON.parse("{") })).toEqual({
    message: messageOf(),
    warnings: [expect.stringContaining("The wording failed")],
  });
});

test("each ping of a group loses only as much as its guard refuses", () => {
  const items = [{}, { evidence: entry("a@b.c") }, { key: "a@b.c" }].map(messageOf);
  const { message } = prepareMessage({ ...messageOf(), type: "group", items }, { guards: { noEmail } });
  expect(noEmail(message)).toBeUndefined();
  expect(message.items).toMatchObject([
    items[0],
    { body: "It is full.", evidence: [{ value: "withheld", source: "the guard noEmail" }] },
    { body: expect.stringContaining("The guard noEmail withheld this text") },
  ]);
});

test("drain still sends a recovery whose note is refused", async () => {
  const open = raise(pings, draft, 0)._unsafeUnwrap().pings;
  const closed = resolve(open, "disk", 0, { note: "Thank a@b.c" })._unsafeUnwrap().pings;
  const sent = [];
  const chat = { name: "chat", send: (message) => void sent.push(message) };
  const { warnings } = await drain(closed, [chat], {
    clock: virtualClock(0),
    rules: { guards: { noEmail } },
  });
  expect([sent.map(({ type }) => type), noEmail(sent)]).toEqual([["report", "recovery"], undefined]);
  expect(warnings).toEqual([expect.stringContaining("without its text")]);
});
