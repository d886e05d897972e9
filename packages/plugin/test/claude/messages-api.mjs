import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

function* eventsOf(block, model) {
  const isCall = block.type === "tool_use";
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  yield {
    type: "message_start",
    message: { id, type: "message", role: "assistant", model, content: [], usage },
  };
  const empty = isCall ? { input: {} } : { text: "" };
  yield { type: "content_block_start", index: 0, content_block: { ...block, ...empty } };
  const delta = isCall
    ? { type: "input_json_delta", partial_json: JSON.stringify(block.input) }
    : { type: "text_delta", text: block.text };
  yield { type: "content_block_delta", index: 0, delta };
  yield { type: "content_block_stop", index: 0 };
  yield { type: "message_delta", delta: { stop_reason: isCall ? "tool_use" : "end_turn" }, usage };
  yield { type: "message_stop" };
}

/** Serves the Messages API on loopback. `answer` gives the one block of each reply. `env` points a host at it. */
export async function serveModel(answer) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url.split("?")[0] !== "/v1/messages")
      return response.writeHead(404).end();
    const body = await json(request);
    const block = await answer(body);
    if (block.type === "error")
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(block));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(block, body.model))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    env: { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}` },
    close: () => server.close().closeAllConnections(),
  };
}
