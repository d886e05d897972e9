import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const NOW = Date.parse("2026-03-01T12:00:00Z");

export const ask = (fields = {}) => ({
  id: "p-7f3a",
  watch: "deploy",
  key: "api-stuck",
  type: "ask",
  severity: "warning",
  at: "2026-03-01T12:00:00Z",
  corrections: ["It is api, not web."],
  body: "Roll back?",
  options: ["yes", "no"],
  evidence: [{ subject: "api", value: "3 of 5", source: "rollout", at: "2026-03-01T11:59:00Z" }],
  ...fields,
});

export const send = (sink, env, message = ask(), more = {}) =>
  sink.send(message, { env, now: NOW, signal: new AbortController().signal, ...more });

/** A loopback server for one test. `answer` gives `[status, body, headers]`, or writes the response itself. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = Buffer.concat(await incoming.toArray()).toString();
    const url = new URL(incoming.url, origin);
    const request = { url, headers: incoming.headers, raw, json: JSON.parse(raw) };
    requests.push(request);
    const [status, body = "", headers] = answer(request, response) ?? [];
    if (status)
      response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { origin, requests, close };
}
