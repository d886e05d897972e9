import { WatchError } from "@watch/core";
import { isApproval } from "@watch/runtime/internal";
import * as z from "zod";
import { answer, list, resolve, send } from "../../operations/ping.ts";
import { troubleShower as listen } from "../../terminal/trouble.ts";
import { duration, type Session, type Tool, tool, WRITES, watchName } from "../tool.ts";

const text = (words: string) => z.string().optional().describe(words);
const key = z.string().describe("Names the problem, such as deploy-failed.");

const sent = {
  sent: z.boolean(),
  id: z.string().nullable(),
  reason: z.string(),
  refusal: text("Why it was refused, and what to change."),
  warnings: z.array(z.string()),
  undelivered: z.array(z.object({ sink: z.string(), error: z.string().nullable() })),
};

export function pingTools({ project }: Session): Tool[] {
  return [
    tool("ping_send", {
      title: "Ping the operator",
      description:
        "Tell or ask the operator through the watch's sinks. Give one of report and ask, with evidence for each figure. A key that is open is not sent again, so do not reword it under a new key. An answer wakes the watch. If the watch has no sink, tell the user yourself.",
      hints: { ...WRITES, openWorldHint: true },
      input: {
        name: watchName,
        key,
        report: text("What happened, if it needs no decision."),
        ask: text("The decision that you need."),
        evidence: z
          .array(z.strictObject({ subject: z.string(), value: z.string(), source: z.string() }))
          .optional()
          .describe(
            "What was measured, its value, and the command, URL or file that gave it. Default: the board.",
          ),
        title: z.string().optional(),
        severity: z.enum(["info", "warning", "critical"]).optional(),
        corrections: z.array(z.string()).optional().describe("Earlier claims of yours that were wrong."),
        stakes: text("For an ask: what hangs on it."),
        options: z.array(z.string()).optional().describe("For an ask: the choices."),
        recommendation: text("For an ask: what you would do."),
        otherwise: text("For an ask: what happens if nobody answers."),
        expiresIn: duration("For an ask: how long an answer is of use."),
        notice: z.boolean().optional().describe("A report that opens no problem, and needs no ping_resolve."),
      },
      output: sent,
      watched: ["undelivered"],
      run: ({ name, ...ping }) => send(project, name, ping, { listen }),
    }),

    tool("ping_resolve", {
      title: "Resolve a ping",
      description:
        "Close a problem that has cleared. The operator gets a recovery notice, and its key can ping again.",
      hints: { ...WRITES, idempotentHint: true, openWorldHint: true },
      input: {
        name: watchName,
        key,
        note: text("How it cleared."),
        silent: z.boolean().optional().describe("Send no recovery notice."),
      },
      output: sent,
      watched: ["undelivered"],
      run: ({ name, ...closing }) => resolve(project, name, closing, { listen }),
    }),

    tool("ping_answer", {
      title: "Relay the operator's answer",
      description:
        "Record the answer that a person gave you to an open ask, which wakes the watch once. It cannot be changed. Never answer an ask yourself. It cannot answer the approval of an action.",
      hints: { ...WRITES, idempotentHint: true, openWorldHint: true },
      input: {
        name: watchName,
        id: z.string().describe("The ask's id, from ping_send or status."),
        option: text("One of the ask's options."),
        text: text("The answer in words."),
        by: z.string().describe("Who answered."),
      },
      output: { answered: z.boolean(), id: z.string(), by: z.string() },
      async run({ name, ...reply }) {
        const { openPings } = await list(project, name);
        if (openPings.some(({ id, key }) => id === reply.id && isApproval(key)))
          throw new WatchError(
            "not-allowed",
            `Only the operator can answer an approval. Ask them to run \`watchctl ping answer ${name} ${reply.id} --option yes\`, or no, and then wait for the wake.`,
          );
        return answer(project, name, reply);
      },
    }),
  ];
}
