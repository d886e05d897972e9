import { orThrow, WatchError } from "@watch/core";
import { validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Environment } from "../sink.ts";

export interface SinkOptions {
  /** The name of the environment variable that holds the URL. */
  env: string;
  /** By default `KIND:ENV`, such as `slack:SLACK_URL`. */
  name?: string;
}

/** The options of a sink at which an ask can be answered. */
export interface AnsweringOptions extends SinkOptions {
  /** Who may answer, by their ids at the service. Without it, an ask has no buttons. */
  answerers?: readonly (string | number)[] | undefined;
}

const answerersSchema = z
  .array(z.union([z.string().check(z.regex(/\S/, "must not be blank")), z.int()]))
  .check(z.minLength(1, "must list someone, or be left out"));

/** Also keeps a URL that was given in place of its variable out of the sink's name, which is stored. */
const variableSchema = z
  .string()
  .check(z.regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not its value"));

/** Checks a sink's options, and gives its name and readers of its variables, whose errors hold no value. */
export function settingsOf(kind: string, options: AnsweringOptions, ...moreVariables: string[]) {
  const schema = z.strictObject({
    env: variableSchema,
    name: z.optional(z.string().check(z.minLength(1))),
    ...(["telegram", "slack", "ntfy"].includes(kind) && { answerers: z.optional(answerersSchema) }),
    ...Object.fromEntries(moreVariables.map((key) => [key, z.optional(variableSchema)])),
  });
  orThrow(validate(schema, options, "bad-sink", `The ${kind} sink`));
  const { name = `${kind}:${options.env}` } = options;

  function read<Value>(
    env: Environment,
    variable: string,
    wanted: string,
    parse: (text: string) => Value | undefined,
  ): Value {
    // Some readers of .env files leave the quotes on.
    const text = env[variable]?.trim().replace(/^(["'])(.*)\1$/, "$2");
    const value = text ? parse(text) : undefined;
    if (value !== undefined) return value;
    const fault = text ? "It holds something else. Correct it." : "Set it.";
    throw new WatchError(
      "missing-secret",
      `The sink ${name} needs ${wanted} in the environment variable ${variable}. ${fault}`,
    );
  }

  function readUrl(env: Environment, wanted: string, suits = (_url: URL) => true): URL {
    return read(env, options.env, wanted, (text) => {
      const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
      return url && suits(url) ? url : undefined;
    });
  }

  return { name, read, readUrl, answerers: options.answerers?.map((id) => String(id).trim()) };
}
