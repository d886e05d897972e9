// Runs Claude Code against a model that follows a script, and prints what each side said.
// It must start inside a network namespace that has only loopback. Its input, on stdin, is { program, args, scripts }.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { json, text } from "node:stream/consumers";
import { serveModel } from "./messages-api.mjs";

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

const { env, close } = await serveModel(nextBlock);
const host = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], timeout: 240_000 });
const [stdout, stderr, [code]] = await Promise.all([
  text(host.stdout),
  text(host.stderr),
  once(host, "close"),
]);
close();
console.log(JSON.stringify({ code, stdout, stderr, played }));
