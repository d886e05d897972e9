import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { eventually, WATCHCTL } from "./project.ts";

export const DEPLOY = { name: "deploy", checks: { deploy: { file: "state" } }, every: "100ms", force: true };

/** The official client, connected to the built server in a project. */
export async function host({ dir }, { flags = [], env = {}, options = {} } = {}) {
  const args = [WATCHCTL, "mcp", "--dir", dir, ...flags];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "pipe" });
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  const heard = { stderr: "", errors: [] };
  transport.stderr.on("data", (text) => {
    heard.stderr += text;
  });
  client.onerror = (error) => heard.errors.push(error);
  await client.connect(transport);
  const ended = once(transport.stderr, "end");
  /** The client gives up on a server that is slow to stop, and its stderr ends only once it has. */
  const close = () => Promise.all([client.close(), ended]);
  onTestFinished(close);
  // The client checks results against the output schemas that it has listed.
  const { tools } = await client.listTools();

  const raw = (name, args, options) => client.callTool({ name, arguments: args }, options);
  const call = async (name, args, options) => {
    const result = await raw(name, args, options);
    expect(result.isError, result.content[0].text).toBeFalsy();
    return result.structuredContent;
  };
  return {
    client,
    close,
    tools,
    heard,
    raw,
    call,
    /** Makes a call that must fail, and gives what the model would read. */
    async wrong(name, args) {
      const result = await raw(name, args);
      expect(result.isError, result.content[0].text).toBe(true);
      return result.content[0].text;
    },
    /** Has the watch running, with its baseline taken. */
    async settle(name = "deploy") {
      const waited = await call("wait_for_wake", { name, timeout: "1ms" });
      await eventually(async () => expect((await call("status", { name })).watches[0].lastPass).toBeTruthy());
      return waited;
    },
  };
}

/** A loopback server that keeps what it is sent. */
export async function listener() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: (await request.toArray()).join("") });
    response.end("ok");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/`, requests };
}
