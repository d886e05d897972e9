import { resolve } from "node:path";
import { failedReading, type Measured, orThrow } from "@watch/core";
import { hideCredentials, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, shapeFields, shapeReading } from "../shape.ts";
import { type Expect, expectSchema } from "./expect.ts";
import { failureOf } from "./pipelines.ts";
import { runShell } from "./shell.ts";
import { isBinary, lastFrame, lastFrames, sizeAndHash, toText, withFormer } from "./text.ts";

/** What a command's `select` and `healthy` are given beside the output. */
export interface CommandFacts {
  readonly exit: number;
}

export interface CommandOptions<Value = string> extends ProbeOptions<string, Value, CommandFacts> {
  /** The exit codes that are readings, such as `0` or `"0,1"`. Any other, and a failure hidden in a pipeline, is a failed poll. */
  expect?: Expect | undefined;
}

/**
 * A probe whose state is a command's output and exit status. Each poll is a fresh bash.
 * A non-zero exit is a reading, and so is a failure that a pipeline hides. Both carry the end of stderr.
 * A program that is missing anywhere in the command, a crash, a timeout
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
  const schema = z.strictObject({ ...shapeFields<string, CommandFacts>(), expect: z.optional(expectSchema) });
  const shape = orThrow(validate(schema, options, "bad-probe", "command"));
  const { source = hideCredentials(script), timeout, expect } = shape;

  return {
    source,
    timeout,
    ...healthOf(shape),
    async read({ signal, now: at, dir = ".", wantsFormer }) {
      const result = await runShell(script, { dir: resolve(dir), timeout, signal });
      const stderr = toText(result.stderr).split("\n").map(lastFrame).join("\n").trim();
      const failed = (why: string) =>
        failedReading(stderr ? `${why} stderr: ${stderr}` : why, { source, at });
      if ("fault" in result) return failed(result.fault);

      const { exit, stdout, trace } = result;
      const failure = failureOf(script, exit, stderr, trace);
      if (expect && failure === "hidden") return failed("A stage of the command's pipeline failed.");
      if (expect && !expect.accepts(exit))
        return failed(`The command exited with ${exit}, and ${expect.text} was expected.`);

      const read = (text: string, how: typeof shape) =>
        shapeReading<Value, string, CommandFacts>(how, text, { exit }, { source, at, exit });
      const text = toText(stdout);
      const shown = isBinaryOutput(text) ? sizeAndHash(stdout) : lastFrames(text, stdout);
      const former =
        shown === text || wantsFormer?.() === false
          ? undefined
          : await read(text, { ...shape, healthy: undefined });
      const reading = withFormer(await read(shown, shape), former);
      if (failure === "none") return reading;
      if (!reading.measured) return failed(reading.error);
      return {
        ...(failure === "hidden" ? asHiddenFailure(reading) : reading),
        stderr: hideCredentials(stderr),
      };
    },
  };
}

/** Commands such as `find -print0` separate text with NULs, so those alone do not make output binary. */
function isBinaryOutput(text: string): boolean {
  return isBinary(text.replaceAll("\0", "") || text);
}

/** The same output is another state when a stage failed to make it, whatever the words of the failure. */
function asHiddenFailure<Value>(reading: Measured<Value>): Measured<Value> {
  const { fingerprint, formerly = fingerprint, healthy } = reading;
  return {
    ...reading,
    hiddenFailure: true,
    fingerprint: `${fingerprint}:failed`,
    formerly,
    ...(healthy && { healthy: false }),
  };
}
