import { WatchError } from "@watch/core";
import {
  jsonSchema,
  type LanguageModel,
  type LanguageModelMiddleware,
  type ToolSet,
  tool,
  wrapLanguageModel,
} from "ai";
import { instructions } from "./instructions.ts";
import { type Meter, type MeterOptions, meterFor, STOPPED, type Step } from "./meter.ts";
import type { AnyPass } from "./pass.ts";
import { toolsFor } from "./tools.ts";

/** Settings for `generateText`. The limits and the meter are in `stopWhen` and `prepareStep`, so keep those two. */
interface Settings {
  system: string;
  prompt: string;
  tools: ToolSet;
  abortSignal: AbortSignal;
  stopWhen(run: { steps: readonly unknown[] }): Promise<boolean>;
  prepareStep(step: { model: LanguageModel }): { model: LanguageModel };
}

/**
 * A pass as the Vercel AI SDK's prompt, tools, abort signal, step limit and metering.
 *
 * @example act: (pass) => generateText({ model, ...aiSdk(pass) })
 */
export function aiSdk(pass: AnyPass, options?: MeterOptions): Settings {
  const meter = meterFor(pass, options);
  // With no prototype, a model that calls "constructor" is told that there is no such tool.
  const tools: ToolSet = Object.create(null);
  for (const { name, description, jsonSchema: schema, execute } of toolsFor(pass))
    tools[name] = tool({ description, inputSchema: jsonSchema<unknown>(schema), execute });
  return {
    system: instructions,
    prompt: pass.brief(),
    tools,
    abortSignal: pass.signal,
    stopWhen: async ({ steps }) => !(await meter.mayStep()) || steps.length >= meter.maxSteps,
    prepareStep({ model }) {
      if (typeof model === "string" || model.specificationVersion !== "v3")
        throw new WatchError("usage", "aiSdk meters the models of AI SDK 6. Install ai@6.");
      return { model: wrapLanguageModel({ model, middleware: metering(meter) }) };
    },
  };
}

type Generated = Awaited<ReturnType<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>>;

/** The model is wrapped, since the SDK reports a step only after its tools have run, and a kill in one would lose its cost. */
function metering(meter: Meter): LanguageModelMiddleware {
  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, model }) {
      const name = { model: model.modelId, provider: model.provider.split(".")[0] };
      return (await meter.step(name, doGenerate, readStep)) ?? stopped();
    },
    wrapStream() {
      throw new WatchError("usage", "aiSdk does not meter a stream. Use generateText.");
    },
  };
}

function readStep({ content, usage: { inputTokens, outputTokens } }: Generated): Step {
  const { total: input, cacheRead, cacheWrite } = inputTokens;
  const { total: output } = outputTokens;
  return {
    text: content.flatMap((part) => (part.type === "text" ? part.text : [])).join(""),
    calls: content.flatMap((part) =>
      part.type === "tool-call" ? { name: part.toolName, input: part.input } : [],
    ),
    tokens:
      input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite },
  };
}

const stopped = (): Generated => ({
  content: [{ type: "text", text: STOPPED }],
  finishReason: { unified: "stop", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
  warnings: [],
});
