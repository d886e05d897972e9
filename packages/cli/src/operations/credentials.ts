import { WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import type { JsonCheck, JsonRunbook } from "@watch/runtime/node";

const SECRET_HEADER = String.raw`[\w-]{0,40}(?:authorization|auth|cookie|key|token|secret|password)`;
const SCHEME = "(?:bearer|basic|token|bot|apikey) ";
/** What begins with `$` or a backquote is filled in by the shell, and `***` is hidden already. */
const LITERAL = "(?![$`*])";
const QUERY_VALUE = String.raw`[^\s&#'"]`;

/** The ways a credential is written in a URL or a command. Each has two groups: what leads up to it, and itself. */
const FORMS = [
  String.raw`(://[^\s/?#'":]{0,256}:)${LITERAL}([^\s/?#'"]{1,1024})(?=@)`,
  String.raw`(https?://)${LITERAL}([^\s/?#'":]{1,1024})(?=@)`,
  String.raw`([?&][\w.-]{0,40}(?:token|secret|signature|password|passwd|pwd|credentials?|jwt|api[_-]?key)=)${LITERAL}(${QUERY_VALUE}+)`,
  // These names are also used for plain words, as in `sort_key=name`.
  String.raw`([?&](?:code|[\w.-]{0,40}(?:key|sig|pass|auth|authorization|session(?:_?id)?))=)${LITERAL}(${QUERY_VALUE}{8,})`,
  String.raw`((?:-H|--header)[ =]{0,4}['"]?${SECRET_HEADER}: {0,4}(?:${SCHEME})?)(?!${SCHEME})([^\s'"$\x60*][^\s'"$\x60]*)(?![^'"\s]*[$\x60])`,
  String.raw`(authorization[:=] {0,4}${SCHEME})${LITERAL}([^\s'"]+)`,
  String.raw`(\bcurl\b[^|;\n]{0,1024}? (?:-u ?|--user[ =])['"]?[^\s:'"]{0,256}:)${LITERAL}([^\s'"]+)`,
  String.raw`(\b)((?:gh[pousr]_|github_pat_|glpat-|xox[abp]-)[\w-]{20,})`,
];

const patterns = () => FORMS.map((form) => new RegExp(form, "gi"));

/** The credentials that are written out in a URL or a command. It knows the usual forms, not every one. */
export function findSecrets(text: string): string[] {
  return patterns().flatMap((pattern) => [...text.matchAll(pattern)].map(([, , secret = ""]) => secret));
}

export function hideSecrets(text: string): string {
  return patterns().reduce((safe, pattern) => safe.replace(pattern, "$1***"), text);
}

/** A runbook is committed, so this throws if one holds a credential. The error names the cure, and never the secret. */
export function refuseCredentials({ checks, conditions, stopWhen, tickCmd }: JsonRunbook): void {
  const named = (kind: string, all: Record<string, JsonCheck> = {}) =>
    Object.entries(all).map(([name, check]) => [`${kind} ${quote(name)}`, check] as const);
  const places: (readonly [string, JsonCheck])[] = [
    ...named("check", checks),
    ...named("condition", conditions),
    ["stop condition", { command: stopWhen }],
    ["tick command", { command: tickCmd }],
  ];
  for (const [place, check] of places) {
    const fault = faultIn(check);
    if (fault)
      throw new WatchError(
        "credential",
        `A runbook is committed, and the ${place} has a credential in ${fault}.`,
      );
  }
}

function faultIn({ command, url, body, headers = {} }: JsonCheck): string | undefined {
  const holds = (text: unknown) => typeof text === "string" && findSecrets(text).length > 0;
  if (holds(command)) return "its command. Export it, and write $VARIABLE in its place, inside single quotes";
  if (holds(url)) return "its URL. Put the URL in a variable, and use --url-env VARIABLE";
  if (holds(body && `?${body}`))
    return "its body. Send it with --header-env, or from a --probe that reads $VARIABLE";
  const secretName = new RegExp(`^${SECRET_HEADER}$`, "i");
  const [name] =
    Object.entries(headers).find(
      ([name, value]) => typeof value === "string" && (secretName.test(name) || holds(value)),
    ) ?? [];
  return name && `its header ${name}. Put the value in a variable, and use --header-env ${name}=VARIABLE`;
}
