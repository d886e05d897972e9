import { describe, expect, test } from "vitest";
import {
  acknowledge,
  answer,
  createPings,
  mute,
  nextDelivery,
  nextReleaseAt,
  notify,
  pingsSchema,
  raise,
  recordAttempt,
  release,
  renderMessage,
  resolve,
  retryRefused,
} from "./index.ts";
import { attemptDelivery } from "./sink.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const evidence = [{ subject: "errors", value: 1200, source: "metrics" }];
const asked = { report: undefined, ask: "Roll back?", options: ["Yes", "No"] };
const fix = (text, changesDecision = true) => ({ text, changesDecision });
const [refused, down] = [
  { outcome: "refused", reason: "404" },
  { outcome: "retry", reason: "503" },
];

/** A bot whose state goes through JSON and the schema after every step. */
function bot(policy = {}, start = "2026-08-09T12:00:00Z") {
  const keep = (pings) => {
    self.pings = pingsSchema.parse(JSON.parse(JSON.stringify(pings)));
  };
  const take = (result) =>
    result.match(
      (made) => {
        keep(made.pings);
        return made;
      },
      (error) => error,
    );
  const self = {
    now: Date.parse(start),
    pings: createPings({ watch: "bot", sinks: ["chat"], ...policy }),
    raise: (key, more) => take(raise(self.pings, { key, report: "It fails.", evidence, ...more }, self.now)),
    notify: (key, more) =>
      take(notify(self.pings, { key, report: "All well.", evidence, ...more }, self.now)),
    resolve: (key, options) => take(resolve(self.pings, key, self.now, options)),
    answer: (id, reply) => take(answer(self.pings, id, { by: "ops", ...reply }, self.now)),
    mute: (ms, key) => keep(mute(self.pings, { key, until: self.now + ms }, self.now)),
    retry: () => keep(retryRefused(self.pings, self.now)),
    next: (sink = "chat") => nextDelivery(self.pings, sink),
    attempt: (result, sink) => keep(recordAttempt(self.pings, self.next(sink).delivery, result, self.now)),
    wait(ms) {
      self.now += ms;
      keep(release(self.pings, self.now).pings);
      expect(nextReleaseAt(self.pings, self.now) ?? Number.POSITIVE_INFINITY).toBeGreaterThan(self.now);
    },
    drain(sink) {
      const sent = [];
      while (self.next(sink)?.at <= self.now) {
        sent.push(self.next(sink).delivery.message);
        self.attempt({ outcome: "accepted" }, sink);
      }
      return sent;
    },
    told: (sink) =>
      self.drain(sink).map(({ type, key, items }) => `${type} ${items?.map((item) => item.key) ?? key}`),
  };
  return self;
}

describe("the template", () => {
  test("puts labelled corrections first, then the ask and its terms, then the evidence", () => {
    const terms = { stakes: "Sales", recommendation: "Yes", expiresIn: "1h", otherwise: "It stays" };
    const { message } = bot().raise("a", { ...asked, ...terms, corrections: [fix("It is prod.")] });
    expect(renderMessage(message)).toMatch(
      /^Correction: It is prod\..*Roll back\?.*Sales.*Yes \| No.*Recommended: Yes.*13:00.*It stays.*\nEvidence: errors = 1200 \(metrics, 2026.*\)$/s,
    );
  });

  test("sends a correction only if it changes the decision, once, even while an ask is pending", () => {
    const ops = bot();
    const { id } = ops.raise("a", asked);
    const corrections = [fix("It is prod."), fix("A typo.", false)];
    expect([1, 2].map(() => ops.raise("a", { ...asked, corrections }).reason)).toEqual([
      "correction",
      "already-open",
    ]);
    expect(ops.drain()).toMatchObject([
      { id },
      { type: "correction", about: id, corrections: ["It is prod."] },
    ]);
  });

  test("takes a reading as evidence as it stands", () => {
    const reading = { measured: false, error: "timed out", source: "curl", at: "2026-08-09T11:00:00Z" };
    expect(bot().raise("a", { evidence: [reading] }).message.evidence).toMatchObject([
      { subject: "curl", value: "cannot be measured: timed out", at: expect.stringContaining("T11:00") },
    ]);
  });

  test.each([
    ["no evidence", { evidence: [] }, "no-evidence"],
    ["evidence with no value", { evidence: [{ subject: "x", source: "y" }] }, "no-evidence"],
    ["evidence at an impossible time", { evidence: [{ ...evidence[0], at: 1e20 }] }, "bad-ping"],
    ["evidence that is not JSON", { evidence: [{ ...evidence[0], value: { n: 1n } }] }, "bad-ping"],
    ["options on a report", { options: ["Yes"] }, "bad-ping"],
    ["an unsourced figure when strict", { report: "40% fail.", strict: true }, "unsourced-figure"],
  ])("refuses %s", (_, more, code) => expect(bot().raise("a", more).code).toBe(code));

  test("warns of a figure that no evidence carries, but not of a name, a version or a time", () => {
    const { warnings } = bot().raise("a", {
      report: "1,200 errors, 40%, on web-3 with 1.2.3 since 10:30 (#7).",
    });
    expect(warnings).toEqual([expect.stringContaining("carries 40. ")]);
  });
});

describe("incidents", () => {
  test("an open key pings once, whatever its age or the order of its properties", () => {
    const ops = bot();
    ops.raise({ a: 1, b: 2 });
    ops.wait(10_000 * HOUR);
    expect(ops.raise({ b: 2, a: 1 }).reason).toBe("already-open");
    expect(ops.drain()).toHaveLength(1);
  });

  test("a notice opens no condition, and cannot ask", () => {
    const ops = bot();
    ops.notify("a");
    ops.notify("a");
    expect(ops.resolve("a").reason).toBe("not-open");
    expect(ops.notify("a", asked).code).toBe("bad-ping");
    expect(ops.told()).toEqual(["notice a", "notice a"]);
  });

  test("an announced key recovers once unless silent, and then starts a new incident", () => {
    const ops = bot();
    const { id } = ops.raise("a");
    ops.resolve("a");
    ops.resolve("a");
    expect(ops.raise("a").id).not.toBe(id);
    ops.resolve("a", { silent: true });
    expect(ops.told()).toEqual(["report a", "recovery a", "report a"]);
  });

  test("a key that was never announced closes with no notice", () => {
    const ops = bot();
    ops.mute(HOUR);
    ops.raise("a");
    const { reason, message } = ops.resolve("a");
    ops.wait(HOUR);
    expect([reason, message, ops.told()]).toEqual(["silent", undefined, []]);
  });
  test.each([
    [0, false],
    [1, true],
  ])("a recovery mentions a gap that ended %i ms after its ping: %s", (after, mentioned) => {
    const ops = bot();
    const unobserved = { from: ops.now - HOUR, to: ops.now + after };
    ops.raise("a");
    ops.wait(HOUR);
    expect(ops.resolve("a", { unobserved }).message.body.includes("Nothing was observed")).toBe(mentioned);
  });
  test("a recovery is not queued for a sink that has since been removed", () => {
    const ops = bot({ sinks: ["chat", "pager"] });
    ops.raise("a");
    for (const sink of ["chat", "pager"]) ops.drain(sink);
    ops.pings.sinks.pop();
    ops.resolve("a");
    expect(ops.pings.outbox.map(({ sink }) => sink)).toEqual(["chat"]);
  });

  test("an ask takes one answer, and is not asked again while its condition lasts", () => {
    const ops = bot();
    const { id } = ops.raise("a", asked);
    expect(
      [{}, { option: "Maybe" }, { text: "ok", by: " " }].map((reply) => ops.answer(id, reply).code),
    ).toEqual(["bad-answer", "unknown-option", "bad-answer"]);
    expect(ops.answer(id, { option: " yes" }).answer).toMatchObject({ ping: id, option: "Yes", by: "ops" });
    expect(ops.answer(id, { text: "No" }).code).toBe("already-answered");
    expect(ops.raise("a", asked).reason).toBe("already-answered");
  });

  test("a late yes approves neither a newer ask nor an expired one", () => {
    const ops = bot();
    const old = ops.raise("a", asked);
    ops.resolve("a");
    const { id } = ops.raise("a", { ...asked, expiresIn: "1h" });
    expect(ops.answer(old.id, { option: "Yes" }).code).toBe("not-open");
    ops.wait(HOUR);
    expect(ops.answer(id, { option: "Yes" }).code).toBe("expired");
  });
});

describe("the outbox", () => {
  test("a failure holds back only that key at that sink, and the recovery replies to the ping", () => {
    const ops = bot({ sinks: ["chat", "pager"] });
    ops.raise("a");
    ops.resolve("a");
    ops.raise("b");
    ops.attempt(down);
    expect([ops.told(), ops.told("pager")]).toEqual([["report b"], ["report a", "recovery a", "report b"]]);
    ops.attempt({ outcome: "accepted", reference: "m1" });
    expect(ops.next().delivery).toMatchObject({ replyTo: "m1", message: { type: "recovery" } });
  });

  test.each([undefined, 0, -1, Number.NaN])("retries back off when the sink's wait is %s", (afterMs) => {
    const ops = bot();
    ops.raise("a");
    const waits = Array.from({ length: 10 }, () => {
      ops.attempt({ ...down, afterMs });
      return (ops.next().at - ops.now) / 1000;
    });
    expect(waits).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
  });

  test.each([
    [
      { outcome: "accepted", reference: 7 },
      { outcome: "accepted", reference: "7" },
    ],
    [
      { outcome: "retry", afterMs: "soon" },
      { outcome: "retry", reason: "It gave no reason." },
    ],
    [{ outcome: "sent" }, { outcome: "retry", reason: expect.stringContaining("must be") }],
    [{ ok: true }, { outcome: "accepted" }],
  ])("a sink's result %j is made safe to store", async (returned, result) => {
    const ops = bot();
    ops.raise("a");
    expect(await attemptDelivery({ name: "chat", send: () => returned }, ops.next().delivery)).toEqual(
      result,
    );
  });

  test("retrying sends a refused recovery only to a sink that was told of its ping", () => {
    const ops = bot({ sinks: ["chat", "pager"] });
    ops.raise("a");
    ops.drain();
    ops.resolve("a");
    for (const sink of ["chat", "pager", "pager"]) ops.attempt(refused, sink);
    ops.retry();
    expect([ops.told(), ops.told("pager")]).toEqual([["recovery a"], []]);
  });

  test("retrying a refused group leaves out what has closed", () => {
    const ops = bot({ groupWait: "1m" });
    ops.raise("a");
    ops.raise("b");
    ops.wait(MINUTE);
    ops.attempt(refused);
    ops.resolve("a");
    ops.attempt(refused);
    ops.retry();
    expect(ops.told()).toEqual(["report b"]);
  });
});

describe("opt-ins", () => {
  test("a reminder points to an ask without repeating it, until it is answered", () => {
    const ops = bot({ remindEvery: "1h" });
    const { id } = ops.raise("a", asked);
    ops.drain();
    ops.wait(HOUR);
    const [reminder] = ops.drain();
    expect(reminder).toMatchObject({ type: "reminder", about: id });
    expect(renderMessage(reminder)).not.toContain(asked.ask);
    expect(acknowledge(ops.pings, id, undefined, ops.now).isErr()).toBe(true);
    ops.answer(id, { text: "Later" });
    expect(nextReleaseAt(ops.pings, ops.now)).toBeUndefined();
  });

  test("lifting a mute by prefix sends the pings and notices that it held", () => {
    const ops = bot();
    ops.mute(HOUR, "db/*");
    ops.raise("db/a");
    ops.notify("db/digest");
    ops.raise("web");
    expect(ops.told()).toEqual(["report web"]);
    ops.mute(0, "db/*");
    ops.wait(0);
    expect(ops.told()).toEqual(["notice db/digest", "report db/a"]);
  });

  test.each([
    ["over midnight", "Europe/Paris", "07:00", "2026-08-09T20:00:00Z", "2026-08-10T05:00:00Z"],
    ["as clocks go forward", "Europe/Paris", "07:00", "2026-03-28T22:10:30Z", "2026-03-29T05:00:00Z"],
    ["as clocks go back", "Europe/Paris", "07:00", "2026-10-24T21:00:00Z", "2026-10-25T06:00:00Z"],
    ["in an hour that is skipped", "Europe/Paris", "02:30", "2026-03-28T22:00:00Z", "2026-03-29T01:00:00Z"],
    ["at midnight in an odd zone", "Asia/Kathmandu", "00:00", "2026-08-09T17:00:00Z", "2026-08-09T18:15:00Z"],
  ])("quiet hours end on local time %s", (_, zone, to, start, end) => {
    const ops = bot({ quietHours: { from: "22:00", to, zone, except: ["critical"] } }, start);
    ops.raise("a");
    ops.raise("b", { severity: "critical" });
    expect(ops.told()).toEqual(["report b"]);
    expect(nextReleaseAt(ops.pings, ops.now)).toBe(Date.parse(end));
    ops.wait(Date.parse(end) - ops.now);
    expect(ops.told()).toEqual(["report a"]);
  });

  test("each sink gets one group of what is routed to it, and a recovery stays behind its group", () => {
    const ops = bot({ groupWait: "1m", sinks: ["chat", { name: "pager", severities: ["critical"] }] });
    ops.raise("a");
    ops.wait(MINUTE / 2);
    ops.raise("b", { severity: "critical" });
    ops.wait(MINUTE / 2);
    ops.attempt(down);
    ops.resolve("a");
    expect(ops.told()).toEqual([]);
    ops.wait(MINUTE);
    expect([ops.told(), ops.told("pager")]).toEqual([["group a,b", "recovery a"], ["report b"]]);
  });

  test("parents in a ring do not hold each other, but hold a child outside it", () => {
    const ops = bot({ groupWait: "1m" });
    for (const [key, parent] of ["ab", "ba", "ca", "dd"]) ops.raise(key, { parent });
    ops.wait(MINUTE);
    expect(ops.told()).toEqual(["group a,b,d"]);
  });
});
