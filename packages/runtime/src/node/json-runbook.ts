import { resolve } from "node:path";
import { WatchError } from "@watch/core";
import { orThrow, quote, validate } from "@watch/core/internal";
import type { Sink } from "@watch/ping";
import { consoleSink, webhook } from "@watch/ping/sinks";
import type { Bounds, Probe } from "@watch/probe";
import { command, http } from "@watch/probe/node";
import * as z from "zod/mini";
import { defineWatch } from "../define-watch.ts";
import type { Runbook } from "../runbook.ts";
import { loadRules } from "./import-module.ts";

export const RUNBOOK_FORMAT = 1;

const text = z.optional(z.string());

const checkSchema = z.strictObject({ command: text, url: text, timeout: text });
type JsonCheck = z.infer<typeof checkSchema>;

const sinkSchema = z.strictObject({ kind: z.enum(["console", "webhook"]), env: text });

const jsonRunbookSchema = z.strictObject({
  format: z.optional(
    z.literal(RUNBOOK_FORMAT, "is newer than this version reads, or is not a format. Upgrade watch"),
  ),
  name: text,
  every: text,
  heartbeat: text,
  timeout: text,
  checks: z.optional(z.record(z.string(), checkSchema)),
  bounds: z.optional(z.custom<Bounds>()),
  stopWhen: text,
  /** A module, from the project's folder, that exports a rule set as `default` or as `rules`. */
  rules: text,
  sinks: z.optional(z.array(sinkSchema)),
});

/** A runbook with no code. `watchctl arm` writes this form. */
export type JsonRunbook = z.infer<typeof jsonRunbookSchema>;

/** Builds the runbook that a JSON one describes. A wrong one throws. */
export async function runbookFromJson(json: unknown, defaultName: string, dir: string): Promise<Runbook> {
  const {
    format,
    name = defaultName,
    checks = {},
    stopWhen,
    rules,
    sinks = [],
    ...rest
  } = orThrow(validate(jsonRunbookSchema, json, "bad-runbook", "The runbook"));
  return defineWatch({
    ...rest,
    name,
    checks: Object.fromEntries(
      Object.entries(checks).map(([check, given]) => [check, probeFromJson(given, check)]),
    ),
    stopWhen: stopWhen === undefined ? undefined : command(stopWhen),
    rules: rules === undefined ? undefined : await loadRules(resolve(dir, rules)),
    sinks: sinks.map(sinkFromJson),
  });
}

function probeFromJson({ command: line, url, ...options }: JsonCheck, name: string): Probe {
  if (line !== undefined && url === undefined) return command(line, options);
  if (url !== undefined && line === undefined) return http(url, options);
  throw new WatchError("bad-runbook", `The check ${quote(name)} needs exactly one of "command" and "url".`);
}

function sinkFromJson({ kind, env }: z.infer<typeof sinkSchema>): Sink {
  if (kind === "console") return consoleSink();
  if (env === undefined)
    throw new WatchError("bad-runbook", `The ${kind} sink needs "env": the variable that holds its URL.`);
  return webhook({ env });
}
