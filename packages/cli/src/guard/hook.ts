import { readFileSync } from "node:fs";
import { decodeText, hideCredentials, oneLine, toResult } from "@watch/core/internal";
import { callOf, type HostCall, type Ruling } from "./call.ts";
import { judge } from "./judge.ts";
import { guardedWatches, type Place } from "./watches.ts";

/** The answer to the `PreToolUse` call on stdin. Allowing says nothing, so that the host's own permissions apply. */
export async function answerHook(place: Place): Promise<string | undefined> {
  let call: HostCall | undefined;
  const judged = await toResult(async () => {
    call = callOf(JSON.parse(decodeText(readFileSync(0))));
    return judge(call, place);
  });
  const { decision, reason } = judged.isOk() ? judged.value : await inDoubt(judged.error, place, call?.cwd);
  if (decision === "allow") return undefined;
  const answer = { permissionDecision: decision, permissionDecisionReason: reason };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", ...answer } });
}

async function inDoubt({ message }: Error, place: Place, cwd = process.cwd()): Promise<Ruling> {
  const watches = await guardedWatches(place, cwd);
  const reason = `The guard could not judge this call, so it may be forbidden. ${oneLine(hideCredentials(message), 500)}`;
  return { decision: watches.length === 0 ? "allow" : "ask", by: null, reason };
}
