import * as z from "zod";
import { measureWatch } from "../../operations/measure.ts";
import { status } from "../../operations/status.ts";
import { READS, type Session, type Tool, tool, watchName } from "../tool.ts";

const time = z.string().nullish();
const list = z.array(z.unknown()).optional();

const statusSchema = z.object({
  name: z.string(),
  health: z.enum(["alive", "armed", "dead", "overdue", "damaged", "ended", "disarmed"]),
  reason: z.string().optional(),
  error: z.string().optional(),
  polls: z.number().nullable(),
  wakes: z.number().nullable(),
  lastPoll: time,
  lastPass: time,
  nextWake: time,
  crons: list,
  pendingWake: z.object({ id: z.string(), attempt: z.number() }).nullish(),
  budget: z.unknown().optional(),
  spendToday: z.unknown().optional(),
  checks: list,
  openPings: list,
  mutes: list,
  undelivered: list,
  openInterventions: list,
  warnings: z.array(z.string()).optional(),
});

export function readingTools({ project }: Session): Tool[] {
  return [
    tool("status", {
      title: "See how watches are doing",
      description:
        "Give the health, last states, pending wake and open pings of one watch, or of all. It polls nothing. armed means not started and dead means not polling (see reason): wait_for_wake starts either. overdue means that no pass has ended lately.",
      hints: READS,
      input: { name: watchName.optional() },
      output: { watches: z.array(statusSchema) },
      watched: ["watches"],
      run: ({ name }) => status(project, name),
    }),

    tool("measure", {
      title: "Read the scorecard",
      description:
        "Give a watch's measurements, each with a value and a sentence. Quote the sentence. A value of null is unknown, and is neither 0 nor 1.",
      hints: READS,
      input: { name: watchName },
      output: { measurements: z.record(z.string(), z.unknown()) },
      watched: ["measurements"],
      async run({ name }) {
        return { measurements: { ...(await measureWatch(project, name, { now: Date.now() })) } };
      },
    }),
  ];
}
