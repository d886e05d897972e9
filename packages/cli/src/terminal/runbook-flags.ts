import { WatchError } from "@watch/core";
import type { Bounds } from "@watch/probe";
import type { JsonRunbook } from "@watch/runtime/node";
import { type Command, Option } from "commander";
import { type ActionFlags, actionsFrom, addActionFlags } from "./action-flags.ts";
import { addCadenceFlags, type CadenceFlags, everyFrom } from "./cadence-flags.ts";
import { addBoundsFlags, boundsFrom, duration, pairs, repeated, variableFor } from "./flags.ts";
import { addProbeFlags, checksFrom, type ProbeFlags, probeOptionsFrom } from "./probe-flags.ts";

type JsonSink = NonNullable<JsonRunbook["sinks"]>[number];

const SERVICES = ["slack", "discord", "telegram", "ntfy", "webhook"] as const;
const SIGNATURES = ["github", "standard", "bearer"] as const;

export interface RunbookFlags extends ProbeFlags, CadenceFlags, ActionFlags, Bounds {
  goal?: string;
  check?: Record<string, string>;
  inbox?: JsonRunbook["checks"];
  condition?: Record<string, string>;
  threshold?: Record<string, string>;
  maxSpend?: string;
  trigger?: string;
  heartbeat?: string;
  heartbeatUrlEnv?: string;
  lease?: string;
  tickCmd?: string;
  stopWhen?: string;
  rules?: string;
  extends?: string[];
  sink?: JsonSink[];
  notify?: boolean;
  answerer?: string[];
  remindEvery?: string;
  groupWait?: string;
}

export function addRunbookFlags(command: Command): Command {
  addProbeFlags(command, ["url", "urlEnv"])
    .option("--goal <text>", "what the watch is for; each pass and each new context is given it")
    .option("--ping", "with --healthy: ping each break and recovery (default: if nothing handles the wake)")
    .option("--no-ping", "with --healthy: never ping them")
    .option("--check <name=command>", "a named command to watch; repeat it for more", pairs)
    .option(
      "--inbox <check>",
      "a check that events are pushed to; CHECK=github:ENV_VAR, standard: or bearer: takes webhooks too; repeatable",
      inboxes,
    )
    .option("--condition <name=command>", "a command that exits 0 or 1, for a standing line to cite", pairs)
    .option(
      "--threshold <name=when>",
      "a check that is red while this holds, such as 'budget=usd_today > 5'; repeatable",
      pairs,
    )
    .option("--max-spend <usd>", "hold wakes once the day's spend has reached this", (text) =>
      text.replace(/^\s*\$/, ""),
    );
  addActionFlags(command);
  addCadenceFlags(command, "2m")
    .addOption(
      new Option("--trigger <name>", "poll only on this trigger, or on `watchctl trigger`").conflicts([
        "every",
        "zone",
      ]),
    )
    .option("--heartbeat <duration>", "the longest time between passes (default: 1h)", duration)
    .option(
      "--heartbeat-url-env <variable>",
      "call the URL in this variable after each heartbeat",
      variableFor("--heartbeat-url-env", "HEALTHCHECK_URL"),
    )
    .option("--lease <duration>", "how long a handler or an agent's pass may take (default: 10m)", duration)
    .option("--tick-cmd <command>", "handle each wake with this command, which gets it as JSON on stdin")
    .option("--stop-when <command>", "end the watch when this exits 0")
    .option(
      "--extends <skill>",
      "a package, or a path in the project, whose default export is a skill; repeatable",
      repeated,
    )
    .option("--rules <file>", "a package, or a module in the project, that exports a rule set")
    .option(
      "--sink <kind:ENV_VAR>",
      `where pings go: ${SERVICES.join(", ")}, with the variable that holds the URL, or console; repeatable`,
      sinks,
    )
    .option("--notify", "send each change to the sinks")
    .option(
      "--answerer <id>",
      "who may answer an ask at a slack, telegram or ntfy sink; repeatable",
      repeated,
    )
    .option("--remind-every <duration>", "remind of an open ping until it is acknowledged", duration)
    .option(
      "--group-wait <duration>",
      "hold a new ping this long, and send all that gather as one",
      duration,
    );
  return addBoundsFlags(command);
}

/** It does not throw for commander to report, which would echo a URL given by mistake. */
function sinks(text: string, earlier: JsonSink[] = []): JsonSink[] {
  if (text === "console") return [...earlier, { kind: "console" }];
  const kind = SERVICES.find((service) => text.toLowerCase().startsWith(`${service}:`));
  if (kind === undefined) {
    throw new WatchError(
      "usage",
      `--sink takes console or KIND:ENV_VAR, such as slack:SLACK_URL. The kinds are ${SERVICES.join(", ")}.`,
    );
  }
  const variable = variableFor("--sink", `${kind}:${kind.toUpperCase()}_URL, and not the URL that it holds`);
  return [...earlier, { kind, env: variable(text.slice(kind.length + 1)) }];
}

/** Like `sinks`, it never echoes what it was given, which may be a secret. */
function inboxes(text: string, earlier: JsonRunbook["checks"] = {}): JsonRunbook["checks"] {
  const [, check, scheme, env] = /^([^=:]+)(?:=(\w+):(.*))?$/s.exec(text) ?? [];
  const verify = SIGNATURES.find((known) => known === scheme?.toLowerCase());
  if (check === undefined || (scheme !== undefined && !verify)) {
    throw new WatchError(
      "usage",
      `--inbox takes CHECK or CHECK=KIND:ENV_VAR, such as pulls=github:HOOK_SECRET. The kinds are ${SIGNATURES.join(", ")}.`,
    );
  }
  if (Object.hasOwn(earlier, check))
    throw new WatchError("usage", "An inbox is given twice. Give each once.");
  const variable = variableFor("--inbox", "pulls=github:HOOK_SECRET, and not the secret that it holds");
  return { ...earlier, [check]: { inbox: verify ? { verify, env: variable(env ?? "") } : true } };
}

function sinksFrom({ sink: given, answerer: answerers }: RunbookFlags): JsonSink[] | undefined {
  if (!answerers) return given;
  const takesAnswers = (sink: JsonSink) =>
    sink.kind === "slack" || sink.kind === "telegram" || sink.kind === "ntfy";
  if (!given?.some(takesAnswers)) {
    throw new WatchError(
      "usage",
      "--answerer says who may answer in a chat. Add a slack, telegram or ntfy sink, such as --sink telegram:TELEGRAM_URL.",
    );
  }
  return given.map((sink) => (takesAnswers(sink) ? { ...sink, answerers } : sink));
}

/** The runbook that the flags describe, or `undefined` if they describe none. */
export function runbookFrom(name: string, flags: RunbookFlags): JsonRunbook | undefined {
  const probes = checksFrom(name, flags);
  const named = Object.entries(flags.check ?? {}).map(
    ([check, command]) => [check, { command, ...probeOptionsFrom(flags) }] as const,
  );
  const [taken] = named.find(([check]) => Object.hasOwn(probes, check)) ?? [];
  if (taken !== undefined) {
    throw new WatchError(
      "usage",
      `The probe flag already makes a check named ${taken}. Give --check another name.`,
    );
  }
  const bounds = boundsFrom(flags);
  const pings = { remindEvery: flags.remindEvery, groupWait: flags.groupWait };
  const conditions = Object.entries(flags.condition ?? {}).map(
    ([condition, command]) => [condition, { command }] as const,
  );
  const rest = {
    description: flags.goal,
    conditions: flags.condition && Object.fromEntries(conditions),
    actions: actionsFrom(flags),
    thresholds: flags.threshold,
    maxSpend: flags.maxSpend,
    every: flags.trigger === undefined ? everyFrom(flags) : { trigger: flags.trigger },
    heartbeat: flags.heartbeat,
    afterHeartbeat: flags.heartbeatUrlEnv === undefined ? undefined : { env: flags.heartbeatUrlEnv },
    timeout: flags.lease,
    tickCmd: flags.tickCmd,
    stopWhen: flags.stopWhen,
    extends: flags.extends,
    rules: flags.rules,
    bounds: isEmpty(bounds) ? undefined : bounds,
    sinks: sinksFrom(flags),
    notify: flags.notify,
    pings: isEmpty(pings) ? undefined : pings,
  };
  const polled = { ...probes, ...Object.fromEntries(named) };
  const twice = Object.keys(flags.inbox ?? {}).find((check) => Object.hasOwn(polled, check));
  if (twice !== undefined)
    throw new WatchError("usage", `There is already a check named ${twice}. Give --inbox another name.`);
  if (flags.inbox && isEmpty(polled) && !isEmpty(probeOptionsFrom(flags)))
    throw new WatchError(
      "usage",
      "An inbox gives each event whole. Remove the probe's flags, such as --select.",
    );
  const checks = { ...polled, ...flags.inbox };
  if (!isEmpty(checks) || ((flags.threshold || flags.extends) && flags.healthy === undefined))
    return { checks, ...rest };
  if (isEmpty(rest) && isEmpty(probeOptionsFrom(flags))) return undefined;
  throw new WatchError(
    "usage",
    "These flags write a whole runbook, so say what to watch too: add --probe, --url, --file or --log.",
  );
}

function isEmpty(flags: object): boolean {
  return Object.values(flags).every((value) => value === undefined);
}
