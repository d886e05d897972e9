import { resolve } from "node:path";
import { failedReading, orThrow } from "@watch/core";
import { hideCredentials, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, shapeFields, shapeReading } from "../shape.ts";
import { toText } from "./content.ts";
import { runShell } from "./shell.ts";

/** What a command's `select` and `healthy` are given beside the output. */
export interface CommandFacts {
  readonly exit: number;
}

export type CommandOptions<Value = string> = ProbeOptions<string, Value, CommandFacts>;

/**
 * A probe whose state is a command's output and exit status. Each poll is a fresh bash.
 * A non-zero exit is a reading. A program that is missing anywhere in the command, a crash, a timeout
 * or over 16 MiB of output is a failed poll, which carries the end of stderr.
 *
 * @example command("git status --short", { sort: true })
 */
export function command<Value = string>(
  script: string,
  options: CommandOptions<Value> = {},
): Probe<NoInfer<Value>> {
  const scriptSchema = z.string().check(
    z.regex(/\S/, "is empty. Give a command to run"),
    z.refine((text) => !text.includes("\0"), "holds a NUL character. Remove it"),
  );
  orThrow(validate(scriptSchema, script, "bad-probe", "command"));
  const schema = z.strictObject(shapeFields<string, CommandFacts>());
  const shape = orThrow(validate(schema, options, "bad-probe", "command"));
  const { source = hideCredentials(script), timeout } = shape;

  return {
    source,
    timeout,
    ...healthOf(shape),
    async read({ signal, now: at, dir = "." }) {
      const result = await runShell(script, { dir: resolve(dir), timeout, signal });
      if ("fault" in result) {
        const stderr = toText(result.stderr);
        return failedReading(stderr ? `${result.fault} stderr: ${stderr}` : result.fault, { source, at });
      }
      const { exit, stdout } = result;
      return shapeReading(shape, toText(stdout), { exit }, { source, at, exit });
    },
  };
}
