import { aiSdk } from "@watch/agent/ai-sdk";
import { consoleSink } from "@watch/ping/sinks";
import { command, http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import { generateText } from "ai";
import { model } from "../src/model.ts";

const api = process.env.API_URL ?? "http://127.0.0.1:8080";
const supervisor = process.env.SUPERVISOR_URL ?? "http://127.0.0.1:8081";

async function post(path: string, signal: AbortSignal) {
  const reply = await fetch(`${supervisor}${path}`, { method: "POST", signal });
  if (!reply.ok) throw new Error(`The supervisor answered ${reply.status}.`);
  return reply.text();
}

export default defineWatch({
  name: "api",
  description:
    "Keep the API serving. Try a restart before a rollback, and record what a successor should know.",
  every: "1m",
  bounds: { wakeCost: "10m" },
  checks: { api: http(`${api}/health`, { healthy: (_, { status }) => status === 200 }) },
  meanings: { api: "The release, and how it is. Status 200 is healthy." },
  conditions: { backup: command("test -e backup.lock") },
  standing: [
    {
      class: "prohibition",
      key: "backup",
      text: "Do not restart or roll back during a backup.",
      while: "backup",
      forbids: ["restart", "rollback"],
    },
  ],
  actions: {
    restart: {
      description: "Restart the API.",
      limit: 2,
      per: "1h",
      run: ({ signal }) => post("/restart", signal),
    },
    rollback: {
      description: "Go back one release.",
      approval: { expiresIn: "8h" },
      run: ({ signal }) => post("/rollback", signal),
    },
  },
  maxSpend: 5,
  sinks: [consoleSink()],
  act: (pass) => generateText({ model, ...aiSdk(pass) }),
});
