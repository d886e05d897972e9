// Runs Claude Code against a model that follows a script, and prints what each side said.
// It must start inside a network namespace that has only loopback. Its input, on stdin, is { program, args, scripts }.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";

const { program, args, scripts } = await json(process.stdin);
/** For each script that was played: what the model was told before its first step, and the result of each step. */
const played = {};

const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/** The last `script:NAME` that the model was told chooses the script, so a subagent or a later prompt can have its own. */
function nextBlock({ messages = [], tools = [] }) {
  const blocks = messages.filter(({ role }) => role !== "assistant").flatMap(blocksOf);
  const names = blocks.flatMap((block) => [...(block.text ?? "").matchAll(/script:(\w+)/g)]);
  const name = names.at(-1)?.[1];
  if (tools.length === 0 || !scripts[name]) return { type: "text", text: "Done." };

  played[name] ??= { context: blocks.map((block) => block.text ?? "").join("\n"), results: [] };
  const { results } = played[name];
  const idOf = (step) => `toolu_${process.pid}_${name}_${step}`;
  const result = blocks.find((block) => block.tool_use_id === idOf(results.length));
  if (result) {
    const said = blocksOf(result).map((block) => block.text ?? "");
    results.push({ failed: result.is_error === true, text: said.join("\n") });
  }
  const step = scripts[name][results.length];
  if (!step) return { type: "text", text: "Done." };
  return { type: "tool_use", id: idOf(results.length), name: step.tool, input: step.input };
}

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

const server = createServer(async (request, response) => {
  if (request.method !== "POST" || request.url.split("?")[0] !== "/v1/messages")
    return response.writeHead(404).end();
  const body = await json(request);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of eventsOf(nextBlock(body), body.model))
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");

const env = { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}` };
const host = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], timeout: 240_000 });
const [stdout, stderr, [code]] = await Promise.all([
  text(host.stdout),
  text(host.stderr),
  once(host, "close"),
]);
server.close().closeAllConnections();
console.log(JSON.stringify({ code, stdout, stderr, played }));
