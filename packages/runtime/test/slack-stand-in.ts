import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

export const APP_TOKEN = "xapp-1-A1-apptoken";
export const BOT_TOKEN = "xoxb-1-bottoken";

const fits = ({ type, text }, limit) => type === "plain_text" && text.length > 0 && text.length <= limit;
const isValid = ({ type, text, elements }) =>
  type === "section"
    ? fits(text, 3000)
    : type === "input" || (elements.length <= 25 && elements.every((button) => fits(button.text, 75)));

/** Slack on loopback: a webhook, the Web API, response URLs and Socket Mode, with Block Kit's limits. */
export async function slackStandIn() {
  const self = { messages: [], notes: [], acks: [], opens: 0, sockets: 0, outage: undefined };

  function answer(path, token, body) {
    if (path === "/api/apps.connections.open") {
      self.opens++;
      return token === APP_TOKEN
        ? { ok: true, url: origin.replace("http", "ws") }
        : { ok: false, error: "invalid_auth" };
    }
    const content = JSON.parse(body);
    if (content.blocks?.every(isValid) === false) return { ok: false, error: "invalid_blocks" };
    if (path.startsWith("/api/") && token !== BOT_TOKEN) return { ok: false, error: "invalid_auth" };
    if (path === "/api/chat.update") self.messages[content.ts] = content;
    else if (content.replace_original) self.messages[path.split("/").at(-1)] = content;
    else if (content.response_type === "ephemeral") self.notes.push(content.text);
    else self.messages.push(content);
    return { ok: true, channel: "C1", ts: String(self.messages.length - 1) };
  }

  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (self.outage && request.url.endsWith(self.outage.at)) {
      self.opens++;
      return response.writeHead(self.outage.status, { "retry-after": "120" }).end();
    }
    const reply = answer(request.url, request.headers.authorization?.replace("Bearer ", ""), body);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  const { clients } = new WebSocketServer({ server }).on("connection", (socket) => {
    self.sockets++;
    socket.on("message", (data) => self.acks.push(JSON.parse(data).envelope_id));
    socket.send(JSON.stringify({ type: "hello" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    for (const socket of clients) socket.terminate();
    server.close().closeAllConnections();
  });

  let presses = 0;
  const push = (envelope) => [...clients].at(-1).send(JSON.stringify(envelope));
  return Object.assign(self, {
    origin,
    clients,
    push,
    /** The envelope for using a control of a message, as it now looks. */
    envelope({ message = 0, control = 0, user = "U1", value = undefined, responseOrigin = origin } = {}) {
      const { elements, element } = self.messages[message].blocks[1];
      const { action_id } = element ?? elements[control];
      const payload = {
        type: "block_actions",
        user: { id: user, username: "ann" },
        response_url: `${responseOrigin}/actions/${message}`,
        actions: [{ action_id, action_ts: `${++presses}.0`, value }],
      };
      return { type: "interactive", envelope_id: `e${presses}`, payload };
    },
  });
}
