import { WatchError } from "@watch/core";
import { findSecrets, quote, SECRET_HEADER } from "@watch/core/internal";
import type { JsonRunbook } from "@watch/runtime/node";
import type { JsonCheck } from "@watch/runtime/node/internal";

/** A runbook is committed, so this throws if one holds a credential. The error names the cure, and never the secret. */
export function refuseCredentials({
  checks,
  conditions,
  thresholds = {},
  actions = {},
  stopWhen,
  tickCmd,
}: JsonRunbook): void {
  const named = (kind: string, all: Record<string, JsonCheck> = {}) =>
    Object.entries(all).map(([name, check]) => [`${kind} ${quote(name)}`, check] as const);
  const places: (readonly [string, JsonCheck])[] = [
    ...named("check", checks),
    ...named("condition", conditions),
    ...Object.entries(thresholds).map(
      ([name, json]) =>
        [`threshold ${quote(name)}`, (typeof json !== "string" && json.metric) || {}] as const,
    ),
    ...named("action", actions),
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
