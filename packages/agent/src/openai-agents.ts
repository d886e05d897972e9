import {
  Agent,
  type Model,
  type ModelProvider,
  type ModelResponse,
  type NonStreamRunOptions,
  Runner,
  tool,
  Usage,
} from "@openai/agents";
import { WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import { instructions } from "./instructions.ts";
import { type Meter, type MeterOptions, meterFor, STOPPED, type Step } from "./meter.ts";
import type { AnyPass } from "./pass.ts";
import { toolsFor } from "./tools.ts";

interface Options extends MeterOptions {
  /** A name for the SDK's default provider, or a model of your own. */
  model: string | Model;
  /** The name to price a model of your own by. Without it, the price is unknown. */
  modelName?: string | undefined;
}

/**
 * A pass as the arguments of the OpenAI Agents SDK's `run`. The meter is in the agent's model, so keep that one.
 *
 * @example act: (pass) => run(...openAiAgents(pass, { model: "gpt-5" }))
 */
export function openAiAgents(
  pass: AnyPass,
  { model, modelName = typeof model === "string" ? model : "unnamed", ...options }: Options,
): [agent: Agent, input: string, options: NonStreamRunOptions] {
  const meter = meterFor(pass, options);
  const tools = toolsFor(pass).map(({ name, description, jsonSchema, execute }) =>
    // `tool` would turn a dash in the name into an underscore, and two names could then clash.
    Object.assign(tool({ name, description, parameters: jsonSchema, execute }), { name }),
  );
  const names = tools.map(({ name }) => name).join(", ");
  return [
    new Agent({ name: "keeper", instructions, tools, model: metered(model, modelName, meter) }),
    pass.brief(),
    {
      signal: pass.signal,
      // The meter ends the run in the turn after its last step. The SDK's own limit throws, and the pass would not commit.
      maxTurns: meter.maxSteps + 1,
      toolNotFoundBehavior: "return_error_to_model",
      toolErrorFormatter: ({ kind, toolName }) =>
        kind === "tool_not_found" ? `There is no tool ${quote(toolName)}. Use one of: ${names}.` : undefined,
    },
  ];
}

/** It reads each response's own usage. The run's is cumulative, and would be counted twice after a resume. */
function metered(given: string | Model, name: string, meter: Meter): Model {
  const provider = (): ModelProvider => new Runner().config.modelProvider;
  return {
    async getResponse(request) {
      const model = typeof given === "string" ? await provider().getModel(given) : given;
      return (await meter.step({ model: name }, () => model.getResponse(request), readStep)) ?? stopped();
    },
    getStreamedResponse() {
      throw new WatchError("usage", "openAiAgents does not meter a stream. Leave out `stream: true`.");
    },
    getRetryAdvice: (failure) => (typeof given === "string" ? undefined : given.getRetryAdvice?.(failure)),
  };
}

function readStep({ output, usage }: ModelResponse): Step {
  const { inputTokens: input, inputTokensDetails: details = [] } = usage;
  const sum = (field: string) => [details].flat().reduce((total, detail) => total + (detail[field] ?? 0), 0);
  const cached = { cacheRead: sum("cached_tokens"), cacheWrite: sum("cache_write_tokens") };
  return {
    text: output
      .flatMap((item) => ("role" in item && item.role === "assistant" ? item.content : []))
      .flatMap((part) => (part.type === "output_text" ? part.text : []))
      .join(""),
    calls: output.flatMap((item) =>
      item.type === "function_call" ? { name: item.name, input: item.arguments } : [],
    ),
    // The SDK gives zero where the provider said nothing, and no real call has no input.
    tokens: input > 0 ? { input, output: usage.outputTokens, ...cached } : undefined,
  };
}

const stopped = (): ModelResponse => ({
  usage: new Usage(),
  output: [
    {
      type: "message",
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text: STOPPED }],
    },
  ],
});
