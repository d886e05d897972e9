import type { PassLine } from "@watch/runtime";
import * as z from "zod";
import { intervene } from "../../operations/intervene.ts";
import { begin, end } from "../../operations/pass.ts";
import { troubleShower as listen } from "../../terminal/trouble.ts";
import { NEEDS_FLAG } from "../definition.ts";
import { notAllowed } from "../permission.ts";
import { duration, type Session, type Tool, tool, WRITES, watchName } from "../tool.ts";
import { wakeSchema } from "./waiting.ts";

const maybe = z.string().optional();

const readingSchema = z.object({
  measured: z.boolean(),
  at: z.string(),
  source: z.string(),
  text: maybe,
  error: maybe,
  exit: z.number().optional(),
  status: z.number().optional(),
});

const standingSchema = z.object({
  key: z.string(),
  class: z.string(),
  text: z.string(),
  binds: z.boolean().describe("Whether you must obey it now."),
  while: maybe,
  forbids: z.array(z.string()).optional(),
  fields: z.unknown(),
});

const documentSchema = z.object({
  key: z.string(),
  path: z.string(),
  text: z.string().nullable(),
  error: maybe,
});

export function passTools({ project, allowCommands, wakes }: Session): Tool[] {
  /** The pass that this session last began on each watch, so that a model need not carry its token. */
  const passes = new Map<string, { token: string; leaseUntil: string }>();
  const liveToken = (name: string) => {
    const pass = passes.get(name);
    return pass && Date.parse(pass.leaseUntil) > Date.now() ? pass.token : undefined;
  };

  return [
    tool("pass_begin", {
      title: "Begin a pass",
      description:
        "Call this on each wake, before you act. It polls afresh, and gives the standing lines, the board and the operator's answers. Obey each standing line that binds, and trust the board over the wake. Call pass_end before leaseUntil, even if there is nothing to do.",
      hints: { ...WRITES, openWorldHint: true },
      input: { name: watchName, force: z.boolean().optional().describe("Take over another agent's pass.") },
      output: {
        standing: z.array(standingSchema).describe("Never cut short."),
        documents: z.array(documentSchema).describe("Cited files that changed. Each outranks its line."),
        wake: wakeSchema.extend({ reasons: z.array(z.unknown()) }).nullable(),
        board: z.record(z.string(), readingSchema),
        openInterventions: z.array(z.unknown()).describe("Find out how each went, then retire its line."),
        answers: z.array(z.unknown()),
        dispatches: z.array(z.unknown()),
        leaseUntil: z.string(),
      },
      watched: ["wake", "board", "documents", "dispatches"],
      async run({ name, force }, signal) {
        const begun = await begin(project, name, { force }, { signal, listen });
        passes.set(name, { token: begun.token, leaseUntil: begun.leaseUntil });
        await wakes.caughtUp(name);
        return { ...begun, documents: begun.standing.flatMap(changedDocument) };
      },
    }),

    tool("pass_end", {
      title: "End a pass",
      description:
        "End the pass that pass_begin began. Only this marks its wake told. Then call wait_for_wake.",
      hints: { ...WRITES, openWorldHint: true },
      input: {
        name: watchName,
        board: z.enum(["static", "active"]).optional().describe("An active board wakes you again soon."),
        quiet: z.boolean().optional().describe("There was nothing to do."),
        followUp: duration("Wake again after this long, news or not."),
      },
      output: { told: z.string().nullable(), quiet: z.boolean(), nextWake: z.string().nullable() },
      async run({ name, ...ending }) {
        const ended = await end(project, name, { ...ending, token: passes.get(name)?.token }, { listen });
        passes.delete(name);
        return ended;
      },
    }),

    tool("intervene", {
      title: "Act on the watched system",
      description:
        `Run a command that changes the watched system, unless a standing prohibition or a limit refuses it. It is recorded, so a retried wake does not do it twice. Its output is not returned. Never work around a refusal: ask with ping_send. ${allowCommands ? "" : `${NEEDS_FLAG} It is off on this server.`}`.trim(),
      hints: { ...WRITES, destructiveHint: true, openWorldHint: true },
      input: {
        name: watchName,
        action: z.string().describe("What it does, such as rollback. Prohibitions are matched against this."),
        subject: maybe.describe("What it is done to."),
        command: z.array(z.string()).min(1).describe("A program and its arguments. No shell reads them."),
        limit: z.int().min(1).optional().describe("The most runs in any `per`."),
        per: duration("The period of `limit`."),
        affects: z.array(z.string()).optional().describe("The checks that should show its effect."),
        again: z.boolean().optional().describe("Run it although it has already run for this wake."),
        oneWay: z.boolean().optional().describe("It cannot be undone."),
        removes: maybe.describe("What it takes away."),
        afterwards: maybe.describe(
          "For an action that closes, deletes or kills: what will act on the thing next.",
        ),
        approvedBy: maybe.describe("The person who approved a final ending. Only if one did."),
      },
      output: {
        outcome: z.enum(["done", "already-done", "failed", "refused", "unknown-outcome"]),
        reason: z.string(),
        by: maybe.describe("The prohibition or rule that refused it."),
      },
      run({ name, ...intervention }, signal) {
        if (!allowCommands) throw notAllowed("intervene runs a new command");
        return intervene(project, name, { ...intervention, token: liveToken(name) }, { signal });
      },
    }),
  ];
}

function changedDocument(line: PassLine): z.input<typeof documentSchema>[] {
  return line.kind === "standing" && line.outrankedBy ? [{ key: line.key, ...line.outrankedBy }] : [];
}
