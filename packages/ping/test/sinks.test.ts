import { createHmac } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseSecret, sign } from "../src/sinks/webhook.ts";
import { consoleSink, discord, ntfy, slack, telegram, webhook } from "../src/sinks.ts";
import { renderMessage } from "../src/template.ts";
import { ask, NOW, send, serve } from "./sinks-rig.ts";

const TOKEN = "s3cretT0ken";

/** Each stand-in refuses what its service would, and `shown` is what a reader would see. */
const services = {
  slack: {
    make: slack,
    path: `/services/T1/B1/${TOKEN}`,
    answer: ({ json }) => (json.text && json.text.length <= 4000 ? [200, "ok"] : [400, "invalid_payload"]),
    shown: ({ text }) =>
      text
        .replace(/<.*?>/g, "MARKUP")
        .replaceAll("&lt;", "<")
        .replaceAll("&gt;", ">")
        .replaceAll("&amp;", "&"),
    inert: { mrkdwn: false, unfurl_links: false, unfurl_media: false },
    failure: (words) => words,
    limited: [[429, "rate_limited", { "retry-after": "30" }], 30_000],
  },
  discord: {
    make: discord,
    path: `/api/webhooks/123456/${TOKEN}`,
    answer({ json, url }) {
      if (json.content.length > 2000) return [400, { code: 50035, message: "Invalid Form Body" }];
      return url.searchParams.get("wait") === "true" ? [200, { id: "901" }] : [204];
    },
    shown: ({ content }) =>
      content.replace(/(https:\S+)|\\(\W|_)|[*_~`|<[]/g, (_, link, escaped) => link ?? escaped ?? "MARKUP"),
    inert: { allowed_mentions: { parse: [] }, flags: 4 },
    reference: "901",
    failure: (message) => ({ message }),
    limited: [[429, { retry_after: 1.337 }, { "retry-after": "2" }], 1337],
  },
  telegram: {
    make: telegram,
    path: `/bot42:${TOKEN}?chat_id=-100`,
    answer({ json, url }) {
      if (url.pathname !== `/bot42:${TOKEN}/sendMessage`) return [404, { ok: false }];
      if (json.chat_id !== "-100" || json.text.length > 4096) return [400, { ok: false }];
      return [200, { ok: true, result: { message_id: 55 } }];
    },
    shown: ({ text, parse_mode }) => (parse_mode ? "MARKUP" : text),
    inert: { link_preview_options: { is_disabled: true }, entities: [{ type: "code", length: 9 }] },
    reference: "55",
    failure: (description) => ({ ok: false, description }),
    limited: [[429, { ok: false, parameters: { retry_after: 7 } }], 7000],
  },
  ntfy: {
    make: ntfy,
    path: `/${TOKEN}`,
    answer({ json, url, raw }) {
      if (url.pathname !== "/" || json.topic !== TOKEN) return [400, { error: "invalid topic" }];
      if (Buffer.byteLength(json.message) >= 4096 || Buffer.byteLength(raw) > 8192) return [413];
      return [200, { id: "abc", event: "message" }];
    },
    shown: ({ message, markdown }) => (markdown ? "MARKUP" : message),
    inert: { priority: 4 },
    reference: "abc",
    failure: (error) => ({ error }),
    limited: [[429, { code: 42901, error: "limit reached" }], undefined],
  },
  webhook: {
    make: webhook,
    path: `/hook?key=${TOKEN}`,
    answer: () => [204],
    shown: ({ text }) => text,
    inert: { id: "p-7f3a", options: ["yes", "no"] },
    failure: (words) => words,
    limited: [[429, "", { "retry-after": new Date(NOW + 90_000).toUTCString() }], 90_000],
  },
};

async function start(kind, answer = services[kind].answer, options = {}) {
  const server = await serve(answer);
  const sink = services[kind].make({ env: "TO", ...options });
  const env = { TO: server.origin.replace("//", "//me:p%40ssw0rd@") + services[kind].path };
  return { ...server, sink, env, send: (message, more) => send(sink, env, message, more) };
}

describe.each(Object.entries(services))("%s", (kind, service) => {
  test("delivers watched text as typed, with the URL's user as Basic auth", async () => {
    const { send, requests } = await start(kind);
    const message = ask({
      title: "a → b",
      body: "a < b &lt; @everyone <!channel> *bold* \\ https://a.test/x_y",
    });
    expect(await send(message)).toEqual({ outcome: "accepted", reference: service.reference });
    expect(service.shown(requests[0].json)).toBe(renderMessage(message));
    expect(requests[0].json).toMatchObject(service.inert);
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ssw0rd")}`);
  });

  test.each(["😀", "部署", "<&>", '"'])(
    "a 9,000-character ask in %s arrives with what matters",
    async (unit) => {
      const { send, requests } = await start(kind);
      expect(await send(ask({ body: unit.repeat(9000 / [...unit].length) }))).toMatchObject({
        outcome: "accepted",
      });
      const text = service.shown(requests[0].json);
      expect(text).toMatch(
        /^Correction: It is api, not web.\n.*\n> .{200,}\nOptions: yes \| no\nPing id: p-7f3a\nEvidence: api = 3 of 5 \(rollout, \S+\)$/,
      );
      expect(text).not.toMatch(/\p{Cs}|\ufffd|MARKUP|&[agl]/u);
      expect(text.includes("…[cut]")).toBe(kind !== "webhook");
    },
  );

  test("a 429 gives the wait that the service asked for", async () => {
    const result = await (await start(kind, () => service.limited[0])).send();
    expect([result.outcome, result.afterMs]).toEqual(["retry", service.limited[1]]);
  });

  test("408, 5xx and a redirect are retried, and other 4xx refused", async () => {
    const outcomes = {
      307: "retry",
      408: "retry",
      500: "retry",
      400: "refused",
      403: "refused",
      410: "refused",
    };
    for (const [status, outcome] of Object.entries(outcomes)) {
      const { send, requests } = await start(kind, () => [Number(status), "<html>", { location: "/next" }]);
      expect(await send()).toEqual({ outcome, reason: expect.stringContaining(status) });
      expect(requests).toHaveLength(1);
    }
  });

  test("a reply that is nonsense or endless confirms nothing, except at a webhook", async () => {
    const endless = (_, response) => void response.write("x".repeat(200_000));
    for (const answer of [() => [200, "<html>"], () => [200, { ok: false }], endless])
      expect((await (await start(kind, answer)).send()).outcome).toBe(
        kind === "webhook" ? "accepted" : "retry",
      );
  });

  test("no secret reaches a reason, when echoed or when the server is down", async () => {
    for (const echo of [TOKEN, "p@ssw0rd", "p%40ssw0rd", btoa("me:p@ssw0rd")]) {
      const { send } = await start(kind, () => [401, service.failure(`bad ${echo}`)]);
      expect((await send()).reason).toMatch(/^[\w ]+ answered 401\.$/);
    }
    const { send, close } = await start(kind);
    close();
    expect(await send()).toEqual({
      outcome: "retry",
      reason: expect.stringMatching(/^[\w ]+ \(ECONNREFUSED\)\.$/),
    });
  });

  test("a missing or wrong variable is named, and its value is not", () => {
    const sink = service.make({ env: "TO" });
    expect(sink.name).toBe(`${kind}:TO`);
    for (const TO of [undefined, " ", TOKEN, `ftp://127.0.0.1/${TOKEN}`]) {
      const message = expect.stringMatching(/^(?!.*s3cret).*variable TO\./);
      expect(() => sink.check({ TO })).toThrow(expect.objectContaining({ code: "missing-secret", message }));
    }
    expect(() => service.make({ env: `http://127.0.0.1/${TOKEN}` })).toThrow(/^(?!.*s3cret).*not its value/);
  });
});

test.each(["slack", "discord", "telegram", "ntfy"])("%s's own words explain a refusal", async (kind) => {
  const { send } = await start(kind, () => [403, services[kind].failure("not_allowed")]);
  expect((await send()).reason).toMatch(/answered 403: not_allowed\.$/);
});

test.each([401, 404])("Discord is not called again after a %i", async (status) => {
  const { send, requests } = await start("discord", () => [status, { message: "No such webhook" }]);
  expect([(await send()).outcome, (await send()).outcome]).toEqual(["refused", "refused"]);
  expect(requests).toHaveLength(1);
});

test.each([
  ["discord.com/api", "/api/v10"],
  ["canary.discordapp.com/api/v6", "/api/v10"],
  ["relay.test/api", "/api"],
])("Discord at %s is asked under %s, by a client that names itself", async (base, asked) => {
  const { origin, requests } = await serve(services.discord.answer);
  const real = fetch;
  const toLoopback = (url, init) => real(url.replace(/^https:\/\/[^/]+/, origin), init);
  onTestFinished(vi.spyOn(globalThis, "fetch").mockImplementation(toLoopback).mockRestore);
  await send(discord({ env: "TO" }), { TO: `https://${base}/webhooks/123456/${TOKEN}?thread_id=7` });
  expect(requests[0].url.href).toBe(`${origin}${asked}/webhooks/123456/${TOKEN}?thread_id=7&wait=true`);
  expect(requests[0].headers["user-agent"]).toMatch(/^DiscordBot \(.+, .+\)$/);
});

test("Discord's words are quoted though every one of its URLs holds one of them", async () => {
  const { send } = await start("discord", () => [400, { message: "Webhooks in a forum need a thread_id" }]);
  expect((await send()).reason).toMatch(/need a thread_id/);
});

test("a webhook is not called again after a 410, until its URL changes", async () => {
  const { send, env, requests } = await start("webhook", () => [410]);
  expect([(await send()).outcome, (await send()).outcome]).toEqual(["refused", "refused"]);
  expect(requests).toHaveLength(1);
  env.TO += "&new";
  await send();
  expect(requests).toHaveLength(2);
});

test("a Slack workflow's replies are understood, so that it is not started again and again", async () => {
  expect(await (await start("slack", () => [200, { ok: true }])).send()).toEqual({ outcome: "accepted" });
  const { send } = await start("slack", () => [404, { ok: false, error: "trigger_not_found" }]);
  expect((await send()).reason).toBe("Slack answered 404: trigger_not_found.");
});

test("a Telegram group that has moved is refused with its new id", async () => {
  const moved = { ok: false, description: "Bad Request", parameters: { migrate_to_chat_id: -1009876543210 } };
  const { sink, env } = await start("telegram", () => [400, moved]);
  expect(await send(sink, env)).toEqual({
    outcome: "refused",
    reason: expect.stringContaining("Change chat_id to -1009876543210."),
  });
});

test("a Retry-After date that names no zone is in UTC", async () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(vi.unstubAllEnvs);
  const { send } = await start("webhook", () => [503, "", { "retry-after": "Sun Mar  1 12:01:00 2026" }]);
  expect((await send()).afterMs).toBe(60_000);
});

test("Telegram takes the full URL too, replies to the first message, and needs a chat", async () => {
  const { sink, env, send, requests } = await start("telegram");
  env.TO = env.TO.replace("?", "/sendMessage?");
  expect((await send(ask(), { replyTo: "54" })).outcome).toBe("accepted");
  expect(requests[0].json.reply_parameters).toEqual({ message_id: 54, allow_sending_without_reply: true });
  expect(() => sink.check({ TO: env.TO.split("?")[0] })).toThrow(/chat_id/);
});

test("ntfy sends its token, and keeps ?auth= and a proxy's path", async () => {
  const { sink, origin, requests } = await start("ntfy", undefined, { tokenEnv: "KEY" });
  await send(sink, { TO: `${origin}/push/ops?auth=abc`, KEY: "tk_1\n" });
  expect(requests[0].url.href).toBe(`${origin}/push/?auth=abc`);
  expect(requests[0].headers.authorization).toBe("Bearer tk_1");
  expect(() => sink.check({ TO: `${origin}/ops` })).toThrow(/variable KEY/);
  expect(() => sink.check({ TO: origin, KEY: "tk_1" })).toThrow(/TOPIC/);
});

test("the signature matches the Standard Webhooks test vector", async () => {
  const key = parseSecret("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
  expect(await sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", '{"test": 2432232314}')).toBe(
    "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  );
});

test("the webhook signs the bytes that it sends", async () => {
  const { sink, env, send, requests } = await start("webhook", undefined, { secretEnv: "KEY" });
  expect(() => sink.check({ ...env, KEY: "not base64!" })).toThrow(/variable KEY/);
  env.KEY = `whsec_${btoa("a key")}`;
  await send(ask({ body: "部署" }));
  const digest = createHmac("sha256", "a key").update(`p-7f3a.${NOW / 1000}.${requests[0].raw}`);
  expect(requests[0].headers).toMatchObject({
    "webhook-id": "p-7f3a",
    "webhook-timestamp": String(NOW / 1000),
    "webhook-signature": `v1,${digest.digest("base64")}`,
  });
});

test("the console sink writes the text", () => {
  const written = [];
  send(consoleSink({ write: (text) => void written.push(text) }), {});
  expect(written).toEqual([renderMessage(ask())]);
});
