// Runs a host that stays open, and lets the parent process play both its user and its model, in lines of JSON.
// It must start inside a network namespace that has only loopback.
// In:  { program, args } to start, { input } for the host's stdin (null closes it), { reply } for the oldest request.
// Out: { request } with the messages that the model is sent, { output }, and { exit }.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { serveModel } from "./messages-api.mjs";

const send = (message) => console.log(JSON.stringify(message));
const unanswered = [];
const { env, close } = await serveModel(({ messages, tools = [] }) => {
  // The host asks for titles and the like without tools.
  if (tools.length === 0) return { type: "text", text: "Done." };
  send({ request: messages });
  return new Promise((resolve) => unanswered.push(resolve));
});

let host;
for await (const line of createInterface({ input: process.stdin })) {
  const { program, args, input, reply } = JSON.parse(line);
  if (program) {
    host = spawn(program, args, { env });
    for (const stream of [host.stdout, host.stderr])
      stream.setEncoding("utf8").on("data", (output) => send({ output }));
    host.on("close", (code, signal) => send({ exit: code ?? signal }));
  } else if (reply) unanswered.shift()(reply);
  else if (input === null) host.stdin.end();
  else host.stdin.write(input);
}
host.kill();
close();
