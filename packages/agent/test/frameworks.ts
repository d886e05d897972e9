import { run, setTracingDisabled, Usage } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { aiSdk } from "@watch/agent/ai-sdk";
import { openAiAgents } from "@watch/agent/openai-agents";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";

setTracingDisabled(true);

/** A script gives each step's calls as `[name, input]`, or nothing to end. `heard` is the tools' results so far. */

const json = (input = {}) => (typeof input === "string" ? input : JSON.stringify(input));

export function aiSdkModel(script, modelId = "gpt-4o") {
  let step = 0;
  return new MockLanguageModelV3({
    modelId,
    async doGenerate({ prompt }) {
      const results = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
      const calls = await script(
        step++,
        results.map(({ output }) => output.value),
      );
      return {
        content: calls?.map(([toolName, input], at) => ({
          type: "tool-call",
          toolCallId: `${step}-${at}`,
          toolName,
          input: json(input),
        })) ?? [{ type: "text", text: "All done." }],
        finishReason: { unified: calls ? "tool-calls" : "stop" },
        usage: { inputTokens: { total: 1000, cacheRead: 400 }, outputTokens: { total: 100 } },
        warnings: [],
      };
    },
  });
}

function openAiModel(script) {
  const respond = modelResponder(async ({ index, request }) => {
    const results = request.input.filter(({ type }) => type === "function_call_result");
    const calls = await script(
      index,
      results.map(({ output }) => output.text ?? output),
    );
    return {
      output: calls?.map(([name, input], at) =>
        functionCall(name, json(input), { callId: `${index}-${at}` }),
      ) ?? [assistantMessage("All done.")],
      usage: new Usage({ inputTokens: 1000, outputTokens: 100, inputTokensDetails: { cached_tokens: 400 } }),
    };
  });
  return new ScriptedModel(Array(20).fill(respond));
}

export const frameworks = {
  "the AI SDK": (pass, script, { name, ...options } = {}) =>
    generateText({ model: aiSdkModel(script, name), ...aiSdk(pass, options) }),
  "the OpenAI Agents SDK": (pass, script, { name = "gpt-4o", ...options } = {}) =>
    run(...openAiAgents(pass, { model: openAiModel(script), modelName: name, ...options })),
};
