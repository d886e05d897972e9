import { clip, count, messageOf, stableJson, validate } from "@watch/core/internal";
import { actionTools } from "./action-tools.ts";
import { inlined, jsonSchemaOf, strictObject } from "./json-schema.ts";
import { keeperTools } from "./keeper-tools.ts";
import type { AnyPass } from "./pass.ts";
import { fence, refused, type Tool, type ToolDefinition } from "./tool.ts";

/** One step can hold any number of calls, so a limit on steps does not bound them. */
const MAX_CALLS = 100;

/** A pass has one set of tools, so that asking for them again resets no bound. */
const made = new WeakMap<AnyPass, Tool[]>();

/**
 * The tools of a pass: each declared action, then `record_line`, `ask_operator`, `report`, `resolve` and `follow_up`.
 * Each call is recorded as a hop.
 *
 * @example for (const tool of toolsFor(pass)) framework.addTool(tool.name, tool.jsonSchema, tool.execute);
 */
export function toolsFor(pass: AnyPass): Tool[] {
  const tools = made.get(pass) ?? makeTools(pass);
  made.set(pass, tools);
  return [...tools];
}

function makeTools(pass: AnyPass): Tool[] {
  const keeper = keeperTools(pass);
  const taken = keeper.map(({ name }) => name);
  let calls = 0;
  return [...actionTools(pass, taken), ...keeper].map((definition) => {
    const tool = toTool(definition);
    const attempt = (input: unknown) =>
      tool.execute(input).catch((thrown) => {
        pass.warn(tool.name, messageOf(thrown));
        return `The call broke with ${fence(messageOf(thrown))}. Do not repeat it. End the pass.`;
      });
    return {
      ...tool,
      async execute(input) {
        if (pass.signal.aborted) return refused("The pass is over. Make no more calls.").text;
        calls += 1;
        if (calls === MAX_CALLS + 1)
          pass.warn("tools", `The model made over ${MAX_CALLS} calls. The rest were refused.`);
        if (calls > MAX_CALLS) return refused(`A pass makes at most ${MAX_CALLS} calls. End the pass.`).text;
        const sent = clip(stableJson(input).unwrapOr("no JSON"), 800);
        return pass.hop(`tool:${tool.name}`, () => attempt(input), { detail: (text) => `${sent} → ${text}` });
      },
    };
  });
}

function toTool({ name, description, schema, shown, most = MAX_CALLS, run }: ToolDefinition): Tool {
  const { schema: jsonSchema, read } = strictObject(shown ?? inlined(jsonSchemaOf(schema)));
  const check = (input: unknown) => validate(schema, read(input ?? {}), "bad-input", `The call of ${name}`);
  let used = 0;
  return {
    name,
    description,
    jsonSchema,
    inputSchema: {
      "~standard": {
        version: 1,
        vendor: "watch",
        validate: (value) =>
          check(value).match(
            () => ({ value }),
            ({ message }) => ({ issues: [{ message }] }),
          ),
        jsonSchema: { input: () => structuredClone(jsonSchema), output: () => structuredClone(jsonSchema) },
      },
    },
    async execute(input) {
      const checked = check(input);
      if (checked.isErr()) return refused(checked.error.message, "Correct it, and call again.").text;
      if (used >= most)
        return refused(`${name} takes ${count(most, "call")} in a pass. Leave the rest for the next wake.`)
          .text;
      // A call is counted before it is awaited, so that calls made at once cannot all pass the bound.
      const running = run(checked.value);
      if (running instanceof Promise || running.done) used += 1;
      return (await running).text;
    },
  };
}
