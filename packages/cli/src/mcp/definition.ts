import * as z from "zod";
import { duration } from "./tool.ts";

const text = (words: string) => z.string().optional().describe(words);
const env = z.string().describe("The name of an environment variable of the server.");

export const NEEDS_FLAG = "Needs --allow-commands.";

/** It has no method or body, and no prefix for a URL's variable: a probe only reads, and gives no secret away. */
export const checkSchema = z
  .strictObject({
    file: text("A file or folder, from the project's folder."),
    log: text("A log file, or a glob of them. Each new line is news."),
    url: z
      .union([z.string(), z.strictObject({ env })])
      .optional()
      .describe("A URL to GET."),
    command: text(`A bash command that only reads. ${NEEDS_FLAG}`),
    expect: text('The exit codes or statuses outside which a poll has failed, such as "0" or "2xx,304".'),
    css: text('A selector, such as "main". The state is the visible text of that part of an HTML page.'),
    feed: z.boolean().optional().describe("Read RSS or Atom. Each new entry is news."),
    pages: z.int().min(1).optional().describe("For a url: follow next links, up to this many pages."),
    redirects: z.boolean().optional().describe("For a url: false follows no redirect."),
    multiline: z.boolean().optional().describe("For a log: keep a stack trace with its message."),
    select: text('CEL over text, json, exit and status that keeps only what matters, such as "json.state".'),
    mask: z.array(z.string()).optional().describe("RE2 patterns of noise to ignore, such as timestamps."),
    sort: z.boolean().optional().describe("Ignore the order of lines."),
    match: text("For a log: an RE2 pattern that a line must match."),
    metric: text('For a url: one Prometheus sample, such as up{job="api"}, or a family, such as up{*}.'),
    headers: z
      .record(z.string(), z.union([z.string(), z.strictObject({ env, prefix: z.string().optional() })]))
      .optional()
      .describe("For a url. A header from a variable needs a url from a variable, or --allow-commands."),
    timeout: duration("The longest that one read may take."),
  })
  .describe("A probe. Give exactly one of file, log, url and command.");

/** Only a watch's own checks have health: a condition, or a probe that is waited for, has no use for it. */
const watchedSchema = checkSchema
  .extend({
    healthy: text(
      'CEL over the selected text and json, exit and status that says what is good, such as "status == 200". Breaking and healing always wake.',
    ),
    ping: z.boolean().optional().describe("Also ping the operator when it breaks and when it heals."),
  })
  .describe(checkSchema.description ?? "");

const sinkSchema = z.strictObject({
  kind: z.enum(["slack", "discord", "telegram", "ntfy", "webhook"]),
  env: z.string().describe("The name of the variable that holds its URL. Never the URL."),
  answerers: z
    .array(z.string())
    .optional()
    .describe(`For slack, telegram or ntfy: the ids of those who may answer there. ${NEEDS_FLAG}`),
});

const actionSchema = z.strictObject({
  command: z.string().describe("A bash command. It gets the subject as $1."),
  description: z.string().optional(),
  subjects: z.array(z.string()).optional().describe("All that it can be done to."),
  limit: z.int().min(1).optional().describe("The most runs on one subject in any `per`."),
  per: duration("The period of `limit`."),
  approval: z
    .union([z.literal(true), z.strictObject({ exact: z.boolean() })])
    .optional()
    .describe(
      "Each run needs the operator's yes. With exact, any change voids it, and not only a turn of health.",
    ),
  commands: z
    .array(z.string())
    .optional()
    .describe('Other commands that amount to it, such as "kubectl rollout undo".'),
  oneWay: z.boolean().optional().describe("It cannot be undone."),
  afterwards: text("For an action that closes, deletes or kills: what will act on the thing next."),
});

const checkBoundsSchema = z.strictObject({
  budget: z.int().min(1).optional().describe("The most change wakes in an hour. Default: 12."),
  wakeCost: duration(
    "The delay that one wake is worth. Recommended: 10m. Learned waits then replace backoff.",
  ),
  backoff: duration("How long a state seen before stays suppressed. Default: 30m."),
  settle: duration("How long a suppressed state may go untold. Default: 30m."),
  confirm: duration("How long a state must hold before it counts."),
});

/** The part of a JSON runbook that a model may write. */
export const definitionShape = {
  description: text("The goal, in the user's words. Each pass and each new context is given it."),
  checks: z
    .record(z.string(), watchedSchema)
    .optional()
    .describe('What to watch, by name, such as {"deploy": {"file": "deploy.json", "select": "json.state"}}.'),
  conditions: z
    .record(z.string(), checkSchema)
    .optional()
    .describe("Yes/no probes, by name, that a standing line can cite in its `while`."),
  actions: z
    .record(z.string(), actionSchema)
    .optional()
    .describe(`What intervene can run, by name. No other action is then allowed. ${NEEDS_FLAG}`),
  every: text('How often to poll: a duration or a cron expression. Default: "2m".'),
  heartbeat: duration("The longest time between passes. Default: 1h."),
  timeout: duration("How long a pass may take before its wake comes again. Default: 10m."),
  bounds: checkBoundsSchema
    .extend({
      checks: z
        .record(z.string(), checkBoundsSchema)
        .optional()
        .describe("Bounds for single checks, by name."),
      dryStop: z.int().min(1).optional().describe("End after this many unchanged polls in a row."),
    })
    .optional(),
  sinks: z.array(sinkSchema).optional().describe("Where pings to the operator go."),
  notify: z.boolean().optional().describe("Send each change to the sinks."),
  stopWhen: text(`A command. The watch is done when it exits 0. ${NEEDS_FLAG}`),
  tickCmd: text(`A command that gets each wake as JSON on stdin. ${NEEDS_FLAG}`),
  rules: text(`A module in the project that exports a rule set for the ledger. ${NEEDS_FLAG}`),
};
