import { WatchError } from "@watch/core";
import type { JsonCheck } from "@watch/runtime/node/internal";
import { type Command, Option } from "commander";
import { duration, repeated, variableFor, wholeNumber } from "./flags.ts";

type Headers = NonNullable<JsonCheck["headers"]>;

export interface ProbeFlags
  extends Pick<
    JsonCheck,
    | "file"
    | "log"
    | "timeout"
    | "select"
    | "sort"
    | "method"
    | "body"
    | "metric"
    | "match"
    | "from"
    | "css"
    | "feed"
    | "expect"
    | "pages"
    | "redirects"
    | "multiline"
  > {
  probe?: string;
  url?: string;
  urlEnv?: string;
  mask?: string[];
  header?: string[];
  headerEnv?: string[];
  eachKey?: string;
  eachSelect?: string;
  healthy?: string;
  ping?: boolean;
}

const TARGETS = ["probe", "url", "urlEnv", "file", "log"] as const;

/** `together` names the targets that may be given beside `--log`. */
export function addProbeFlags(command: Command, together: readonly string[] = []): Command {
  const targets = [
    new Option("--probe <command>", "watch a command's output and exit code"),
    new Option("--url <url>", "watch a URL's body and status"),
    new Option("--url-env <variable>", "watch the URL in this variable").argParser(
      variableFor("--url-env", "STATUS_URL"),
    ),
    new Option("--file <path>", "watch a file's contents, or a folder's listing"),
    new Option("--log <path>", "watch a log, or a quoted glob of logs, for new lines"),
  ];
  const goesWith = (a: string, b: string) => a === "log" && together.includes(b);
  for (const target of targets) {
    const own = target.attributeName();
    const rivals = TARGETS.filter((name) => name !== own && !goesWith(name, own) && !goesWith(own, name));
    command.addOption(target.conflicts(rivals));
  }
  // `until` has a condition of its own, and would ignore this one.
  if (command.name() !== "until")
    command.option(
      "--healthy <cel>",
      "what good looks like, such as 'status == 200'; with --each-key, for an item",
    );
  return command
    .option("--timeout <duration>", "how long a poll may take (default: 30s)", duration)
    .option(
      "--expect <codes>",
      "the exit codes or statuses, such as 0 or 2xx,304, outside which a poll has failed",
    )
    .option("--css <selector>", "read the visible text of this part of an HTML page, such as main")
    .option("--feed", "read RSS or Atom, and wake for each new entry")
    .option("--select <cel>", "pick the part that matters, such as json.state")
    .option(
      "--mask <pattern>",
      "ignore an RE2 pattern, or times, durations, calendar-dates, relative-ages, pids, uuids or colours; repeatable",
      repeated,
    )
    .option("--sort", "ignore the order of lines, or of an array")
    .option(
      "--each-key <cel>",
      "follow each item of a JSON array, or of JSON Lines, by this key, such as json.id",
    )
    .option("--each-select <cel>", "with --each-key: pick an item's state")
    .option("--method <method>", "for a URL (default: GET)")
    .option("--body <text>", "for a URL: what to send")
    .option("--header <name=value>", "for a URL; repeatable", repeated)
    .option(
      "--header-env <name=variable>",
      "a header read from a variable: NAME=VAR, or 'NAME=Bearer $VAR'",
      repeated,
    )
    .option("--pages <n>", "for a URL: follow its links to a next page, up to this many pages", wholeNumber)
    .option("--no-redirects", "for a URL: follow no redirect")
    .option(
      "--metric <name>",
      'for a URL: a Prometheus sample, such as up{job="api"}, or a family, such as up{*}',
    )
    .option(
      "--multiline [pattern]",
      "for a log: keep a trace with its message, or start an event at each line that matches",
    )
    .option("--match <pattern>", "for a log: keep only the lines that match")
    .addOption(
      new Option("--from <place>", "for a log: where to begin (default: end)").choices(["end", "start"]),
    );
}

export function hasProbe(flags: ProbeFlags): boolean {
  return TARGETS.some((target) => flags[target] !== undefined);
}

/** The options that a `--check` shares with the probe flag. */
export function probeOptionsFrom({
  timeout,
  expect,
  css,
  feed,
  select,
  mask,
  sort,
  eachKey,
  eachSelect,
  healthy,
  ping,
}: ProbeFlags): JsonCheck {
  if (eachKey === undefined && eachSelect !== undefined)
    throw new WatchError("usage", "--each-select is for the items of a set. Add --each-key.");
  const shape = { css, feed, select, mask, sort, expect, timeout };
  if (eachKey === undefined) return { ...shape, healthy, ping };
  return { ...shape, each: { key: eachKey, select: eachSelect, healthy, ping } };
}

function probeFrom(flags: ProbeFlags): JsonCheck | undefined {
  const { probe: command, urlEnv, file, log, method, body, metric, pages, match, multiline, from } = flags;
  const redirects = flags.redirects === false ? false : undefined;
  const own = { method, body, headers: headersFrom(flags), metric, pages, redirects, match, multiline, from };
  const url = urlEnv === undefined ? flags.url : { env: urlEnv };
  if (hasProbe(flags)) return { command, url, file, log, ...own, ...probeOptionsFrom(flags) };
  const [stray] = Object.entries(own).find(([, value]) => value !== undefined) ?? [];
  if (stray === undefined) return undefined;
  const needed = ["match", "multiline", "from"].includes(stray) ? "--log PATH" : "--url URL";
  throw new WatchError(
    "usage",
    `--${{ headers: "header", redirects: "no-redirects" }[stray] ?? stray} needs ${needed}. Add it.`,
  );
}

/** The checks that the probe flags describe. Beside a URL, a log takes only its own flags and the timeout. */
export function checksFrom(name: string, flags: ProbeFlags): Record<string, JsonCheck> {
  const probe = probeFrom(flags);
  if (!probe) return {};
  const { log, match, multiline, from, ...site } = probe;
  if (log === undefined || site.url === undefined) return { [name]: probe };
  return { [name]: site, [`${name}-log`]: { log, match, multiline, from, timeout: site.timeout } };
}

export function requireProbe(flags: ProbeFlags): JsonCheck {
  const probe = probeFrom(flags);
  if (probe) return probe;
  throw new WatchError("usage", "Say what to watch: add --probe, --url, --file or --log.");
}

/** Headers are parsed here, and not by commander, whose errors quote the value. */
function headersFrom({ header = [], headerEnv = [] }: ProbeFlags): Headers | undefined {
  const headers = [
    ...header.map((text) => splitHeader(text, "--header takes NAME=VALUE.")),
    ...headerEnv.map((text) => {
      const [name, value] = splitHeader(text, "--header-env takes NAME=VARIABLE.");
      const [, prefix, env = value] = /^(\w+ )?\$(\w+)$/.exec(value) ?? [];
      const variable = variableFor("--header-env", "x-api-key=API_KEY or 'authorization=Bearer $TOKEN'");
      return [name, { env: variable(env), prefix }] as const;
    }),
  ];
  if (new Set(headers.map(([name]) => name.toLowerCase())).size < headers.length)
    throw new WatchError("usage", "A header is given twice. Give each once.");
  return headers.length === 0 ? undefined : Object.fromEntries<Headers[string]>(headers);
}

/** A colon does as well as `=`, since that is how a header is usually typed. */
function splitHeader(text: string, usage: string): readonly [string, string] {
  const [, name, value] = /^([\w.-]+)\s*[=:](.*)$/s.exec(text.trim()) ?? [];
  if (name === undefined || value === undefined) throw new WatchError("usage", usage);
  return [name, value.trim()];
}
