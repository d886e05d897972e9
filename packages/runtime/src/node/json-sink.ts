import type { Sink } from "@watch/ping";
import { severitySchema } from "@watch/ping/internal";
import { slack } from "@watch/ping/node";
import { consoleSink, discord, ntfy, telegram, webhook } from "@watch/ping/sinks";
import * as z from "zod/mini";

const common = {
  name: z.optional(z.string().check(z.minLength(1))),
  severities: z.optional(
    z.array(severitySchema).check(z.minLength(1, "must list a severity, or be left out")),
  ),
};
const env = z.string("must name the environment variable that holds the sink's URL");
const variable = z.optional(z.string());
const answerers = z.optional(
  z.array(z.union([z.string(), z.number()], "must be an id, as a text or a number")),
);

export const sinkSchema = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({
      kind: z.literal("slack"),
      env,
      answerers,
      appTokenEnv: variable,
      tokenEnv: variable,
      ...common,
    }),
    z.strictObject({ kind: z.literal("discord"), env, ...common }),
    z.strictObject({ kind: z.literal("telegram"), env, answerers, ...common }),
    z.strictObject({ kind: z.literal("ntfy"), env, answerers, tokenEnv: variable, ...common }),
    z.strictObject({ kind: z.literal("webhook"), env, secretEnv: variable, ...common }),
    z.strictObject({ kind: z.literal("console"), ...common }),
  ],
  'expected a sink whose "kind" is slack, discord, telegram, ntfy, webhook or console',
);

const SERVICES = { slack, discord, telegram, ntfy, webhook };

/** Builds the sink that a JSON one describes. No variable is read until the watch starts. */
export function sinkFromJson({ severities, ...json }: z.infer<typeof sinkSchema>): Sink {
  if (json.kind === "console") return { ...consoleSink({ name: json.name }), severities };
  const { kind, ...options } = json;
  return { ...SERVICES[kind](options), severities };
}
