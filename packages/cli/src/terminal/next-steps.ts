import { isApproval } from "@watch/runtime/internal";
import type { Begun } from "../operations/pass.ts";

/** A key may hold watched text, so any but a plain one is left for the agent to quote. */
const PLAIN_KEY = /^\w[\w:./@-]{0,100}$/;
/** The watch closes these pings itself. */
const OWN_KEY = /^(watch|unhealthy|red|unknown):/;

/** The commands that can follow `pass begin`, for the kind of wake that it found. */
export function nextSteps(name: string, begun: Begun): string[] {
  const { wake, actions, standing, openPings, leaseUntil, token } = begun;
  const reasons = wake?.reasons ?? [];
  const end = `End by ${leaseUntil} with: watchctl pass end ${name} --token ${token}`;
  if (reasons.some(({ event }) => event === "done" || event === "ended"))
    return ["This is the watch's last wake. Tell the user how it ended.", end];

  const intervene = `watchctl intervene ${name} --token ${token} --action`;
  const usages = actions.map(({ name: action, subjects, takesInput }) =>
    [
      `If ${action} may run and is needed: ${intervene} ${action}`,
      subjects && "--subject SUBJECT",
      takesInput && "--input JSON",
    ]
      .filter(Boolean)
      .join(" "),
  );
  const keys = openPings.map(({ key }) => key).filter((key) => !isApproval(key) && !OWN_KEY.test(key));
  const resolves = new Set(keys.map((key) => `--resolve ${PLAIN_KEY.test(key) ? key : "KEY"}`));
  const isOutcome = reasons.some(({ event }) => event === "outcome");
  // A condition is measured only in a pass, so its end wakes nobody.
  const isHeld = standing.some((line) => line.kind === "standing" && line.binds && line.while !== undefined);
  return [
    ...(usages.length > 0 ? usages : [`Act with: ${intervene} NAME -- COMMAND`]),
    `Tell the operator with: watchctl ping send ${name} --key KEY --report TEXT (or --ask TEXT)`,
    end,
    isOutcome
      ? "  If the action worked, add --lesson 'WHAT IT SHOWED'. If not, add --trap KEY='WHAT DOES NOT WORK'."
      : "  If there was nothing to do, add --quiet.",
    ...(isHeld ? ["  If a fix must wait for a prohibition's condition to pass, add --follow-up 1m."] : []),
    ...(resolves.size > 0
      ? [`  For a ping whose problem has cleared, add ${[...resolves].join(", ")}.`]
      : []),
  ];
}
