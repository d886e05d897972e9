import { isWatchError, stableJson } from "@watch/core/internal";
import type { ActionCall, InterventionResult } from "@watch/runtime";
import * as z from "zod/mini";
import { inlined, jsonSchemaOf } from "./json-schema.ts";
import type { AnyPass } from "./pass.ts";
import { defineTool, fence, inert, type Reply, refused, type ToolDefinition } from "./tool.ts";

const TOOL_NAME = /^[a-z][\w-]{0,63}$/i;

/** A tool for each declared action. It takes a subject and an input, and nothing that could loosen the declaration. */
export function actionTools(pass: AnyPass, reserved: readonly string[]): ToolDefinition[] {
  const taken = new Set([...reserved, ...Object.keys(pass.actions)]);
  const run = onceUnlessRefused(pass);

  return Object.entries(pass.actions).map(([action, { description, subjects, input }]) => {
    const name = TOOL_NAME.test(action) && !reserved.includes(action) ? action : anotherName(action, taken);
    taken.add(name);
    const needsInput = input && !takesNothing(input["~standard"].validate(undefined));
    return defineTool({
      name,
      description:
        `Runs the action ${action}, if the watch's rules allow it now. ${description ?? ""}`.trim(),
      // The pass checks the input against the action's own schema.
      schema: z.strictObject({
        ...(subjects && { subject: z.enum(subjects) }),
        ...(input && { input: z.optional(z.unknown()) }),
      }),
      shown: {
        properties: {
          ...(subjects && { subject: { type: "string", enum: subjects } }),
          ...(input && { input: inlined(jsonSchemaOf(input)) }),
        },
        required: needsInput ? ["subject", "input"] : ["subject"],
      },
      run: (given) =>
        run({ action, subject: subjects?.find((one) => one === given.subject), input: given.input }),
    });
  });
}

const takesNothing = (result: object) =>
  !(result instanceof Promise || ("issues" in result && result.issues));

function anotherName(action: string, taken: ReadonlySet<string>): string {
  const stem = `run_${action.replace(/[^\w-]+/g, "_")}`.slice(0, 60);
  let name = stem;
  for (let next = 2; taken.has(name); next++) name = `${stem}_${next}`;
  return name;
}

/** Calls of one action on one subject take turns. Once one has failed or asked for approval, the rest get its reply. */
function onceUnlessRefused(pass: AnyPass): (call: ActionCall) => Promise<Reply> {
  const latest = new Map<string, Promise<Reply & { final?: boolean }>>();
  return (call) => {
    const identity = JSON.stringify([call.action, call.subject]);
    const reply = Promise.resolve(latest.get(identity)).then(async (earlier) => {
      if (earlier?.final) return earlier;
      try {
        return replyTo(await pass.intervene(call));
      } catch (thrown) {
        if (!isWatchError(thrown) || thrown.code !== "bad-intervention") throw thrown;
        return refused(thrown.message, "Correct it, and call again.");
      }
    });
    latest.set(identity, reply);
    return reply;
  };
}

function replyTo(result: InterventionResult): Reply & { final?: boolean } {
  const reason = inert([result.reason, ...(result.warnings ?? [])].join(" "));
  switch (result.outcome) {
    case "done": {
      const { value } = result;
      const output =
        typeof value === "string" || value === undefined ? value : stableJson(value).unwrapOr("");
      const gave = output ? ` It gave ${fence(output)}` : "";
      return { done: true, text: `${reason}${gave} A fresh reading will wake you to show its effect.` };
    }
    case "failed": {
      const text = `It failed with ${fence(result.reason)} It will not run again in this pass. Try something else, or tell the operator.`;
      return { done: false, final: true, text };
    }
    case "already-done":
      return refused(reason, "It was not repeated. End the pass, and wait for a fresh reading.");
    case "unknown-outcome":
      return refused(
        reason,
        "You cannot run it again. The watch tells the operator, who can check what happened.",
      );
    case "refused":
      return result.code === "awaiting-approval"
        ? { ...refused(reason, "Do not ask again. End the pass: the answer will wake you."), final: true }
        : refused(reason, "Do not work around this. Wait with follow_up, or tell the operator.");
  }
}
