import { run } from "@openai/agents";
import { aiSdk } from "@watch/agent/ai-sdk";
import { openAiAgents } from "@watch/agent/openai-agents";
import { defineRules } from "@watch/core";
import { telegram } from "@watch/ping/sinks";
import { http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import { generateText, type LanguageModel } from "ai";
import * as z from "zod";

/** Runbooks as a user writes them. `npm run lint` compiles this file. */

export const onCall = (url: string, model: LanguageModel, restart: () => void) =>
  defineWatch({
    name: "api",
    description: "Keep the API serving.",
    checks: { api: http(url, { healthy: (_, { status }) => status === 200 }) },
    actions: {
      restart: {
        description: "Restart a service.",
        subjects: ["web", "worker"],
        limit: 2,
        per: "1h",
        run: restart,
      },
      rollback: {
        description: "Go back one release.",
        approval: { expiresIn: "8h" },
        command: "./rollback.sh",
      },
    },
    sinks: [telegram({ env: "TELEGRAM_URL" })],
    act: (pass) => generateText({ model, ...aiSdk(pass) }),
  });

export const withNoActions = (model: LanguageModel) =>
  defineWatch({ name: "bare", act: (pass) => generateText({ model, ...aiSdk(pass) }) });

export const withItsOwnTypes = () =>
  defineWatch({
    name: "typed",
    rules: defineRules({ classes: { hold: { kind: "standing", fields: z.object({ matter: z.string() }) } } }),
    actions: { scale: { input: z.object({ to: z.number() }), run: ({ input }) => input.to } },
    act: (pass) => run(...openAiAgents(pass, { model: "gpt-5" })),
  });
