import type { LanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";

const TRAP = {
  class: "trap",
  key: "restart-is-no-cure",
  text: "A restart does not mend an exhausted connection pool. Look at the release.",
};

/** The mock's whole judgement: tools to call, by name. Like a real model, it has only the brief to go on. */
function callsFor(brief: string): Record<string, object> {
  if (/^- api: <data>v\d+ ok</m.test(brief)) return {};
  if (brief.includes("It is approved")) return { rollback: {} };
  if (brief.includes("restart ran")) return { record_line: TRAP, rollback: {} };
  return { restart: {} };
}

const mock = new MockLanguageModelV3({
  // It borrows a real model's name, so that its made-up tokens have a price.
  provider: "anthropic",
  modelId: "claude-haiku-4-5",
  async doGenerate({ prompt }) {
    const last = prompt.at(-1);
    const brief = last?.role === "user" && last.content.find((part) => part.type === "text");
    const calls = Object.entries(brief ? callsFor(brief.text) : {}).map(([toolName, input]) => ({
      type: "tool-call" as const,
      toolCallId: toolName,
      toolName,
      input: JSON.stringify(input),
    }));
    return {
      content: calls.length > 0 ? calls : [{ type: "text", text: "There is nothing more to do now." }],
      finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop", raw: undefined },
      usage: {
        inputTokens: { total: 1500, noCache: 1500, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 50, text: 50, reasoning: 0 },
      },
      warnings: [],
    };
  },
});

/** `MODEL` names a real one at the AI SDK's gateway, such as `anthropic/claude-haiku-4.5`. */
export const model: LanguageModel = process.env.MODEL || mock;
