import { orThrow, parseDuration, WatchError } from "@watch/core";
import { MINUTE } from "@watch/core/internal";
import * as z from "zod";
import { until } from "../../operations/until.ts";
import { checkSchema } from "../definition.ts";
import { permitCheck } from "../permission.ts";
import { duration, probing, type Session, type Tool, tool, WRITES, watchName } from "../tool.ts";
import { OUTCOMES, type Waited } from "../wakes.ts";

/** Many hosts give up on a call after a minute. */
const USUAL_WAIT = "50s";
const LONGEST_MINUTES = 10;
const HOW_LONG = `How long to wait. Default: ${USUAL_WAIT}, which suits most hosts. At most ${LONGEST_MINUTES}m.`;

export const wakeSchema = z.object({
  id: z.string().describe("The same each time that this wake is given."),
  event: z.string(),
  at: z.string(),
  attempt: z.number(),
  reason: z.string().optional(),
  quietUntil: z.string().optional().describe("The budget is spent, so changes are held until then."),
  changes: z.array(
    z.object({
      check: z.string(),
      item: z.string().optional(),
      from: z.string().nullable(),
      to: z.string().nullable().describe("null if it cannot be measured."),
      added: z.array(z.string()),
      removed: z.array(z.string()),
      more: z.number().optional(),
      error: z.string().optional(),
      note: z.string().optional(),
      healthy: z.boolean().optional(),
      stderr: z.string().optional(),
      paths: z
        .array(z.object({ path: z.string(), from: z.unknown().optional(), to: z.unknown().optional() }))
        .optional(),
      excerpt: z.object({ from: z.string(), to: z.string() }).optional(),
      folded: z.array(z.object({ line: z.string(), count: z.number() })).optional(),
    }),
  ),
});

const NEXT: Record<Waited["outcome"], string> = {
  wake: "Call pass_begin, act, and call pass_end. Until then this wake is given again.",
  handled: "Something else has handled this wake, and any before it. It needs no pass. Wait again.",
  none: "There was no wake. Wait again to go on watching.",
  gone: "The watch was disarmed. Stop waiting.",
  done: "The watch's stop condition held. Stop waiting.",
  ended: "The watch has ended. Stop waiting.",
};
const DAMAGED = "The watch is damaged, and may not wake. Call status to see why.";

export function waitingTools(session: Session): Tool[] {
  const { project, allowCommands, wakes } = session;
  return [
    tool("wait_for_wake", {
      title: "Wait for the next wake",
      description:
        "Wait until an armed watch has news, or the time is up. If no other process runs the watch, this server does from now on, between calls too. No wake is lost: it is returned again until its pass_end. Do what `next` says.",
      hints: { ...WRITES, idempotentHint: true, openWorldHint: true },
      input: { name: watchName, timeout: duration(HOW_LONG) },
      output: {
        outcome: z.enum(OUTCOMES),
        next: z.string(),
        wake: wakeSchema.nullable(),
        health: z.string(),
        runBy: z.enum(["this server", "another process"]).nullable(),
      },
      watched: ["wake"],
      async run({ name, timeout }, signal) {
        const waited = await wakes.next(name, waitLength("timeout", timeout), signal);
        const stuck = waited.outcome === "none" && waited.health === "damaged";
        return { ...waited, next: stuck ? DAMAGED : NEXT[waited.outcome] };
      },
    }),

    tool("until", {
      title: "Wait until something holds",
      description:
        "Poll one probe until a predicate holds, and give one verdict. It arms nothing. non-converged means that `fails` held, time ran out or the state goes in circles. blocked means that the probe or the predicate is broken: fix it before you try again.",
      hints: probing(allowCommands),
      input: {
        check: checkSchema,
        holds: z
          .string()
          .describe('CEL over text, json, exit, status and previous, such as json.state == "READY".'),
        fails: z
          .string()
          .optional()
          .describe('CEL for a finish line that is a failure, such as json.state == "ERROR".'),
        every: duration("How often to poll. Default: 5s."),
        deadline: duration(HOW_LONG),
        maxPolls: z.int().min(1).optional(),
        tolerate: z.int().min(0).optional().describe("How many failed reads in a row to let by. Default: 0."),
      },
      output: {
        verdict: z.enum(["predicate-holds", "non-converged", "blocked"]),
        cause: z.string(),
        reason: z.string(),
        polls: z.number(),
        state: z.string().nullable(),
        line: z.string().optional().describe("The line of the state that reached the finish line."),
        stderr: z.string().optional(),
        warnings: z.readonly(z.array(z.string())).optional(),
      },
      watched: ["reason", "state", "line", "stderr"],
      run({ every = "5s", deadline = USUAL_WAIT, ...goal }, signal) {
        permitCheck(session, goal.check);
        waitLength("deadline", deadline);
        return until(project, { ...goal, every, deadline }, { signal });
      },
    }),
  ];
}

function waitLength(argument: string, given = USUAL_WAIT): number {
  const length = orThrow(parseDuration(given));
  if (length <= LONGEST_MINUTES * MINUTE) return length;
  throw new WatchError("usage", `${argument} is at most ${LONGEST_MINUTES}m. To wait longer, call again.`);
}
