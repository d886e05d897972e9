import { WatchError } from "@watch/core";
import type { JsonRunbook } from "@watch/runtime/node";
import * as z from "zod";
import { arm } from "../../operations/arm.ts";
import { disarm } from "../../operations/disarm.ts";
import { preflight } from "../../operations/preflight.ts";
import { definitionShape } from "../definition.ts";
import { permitReplacing, permitRunbook } from "../permission.ts";
import { probing, type Session, type Tool, tool, WRITES, watchName } from "../tool.ts";

const examined = {
  findings: z.array(
    z.object({
      level: z.enum(["block", "warn"]),
      code: z.string(),
      message: z.string(),
      check: z.string().optional(),
      cure: z.unknown().optional().describe("Options that make the probe steady."),
    }),
  ),
  states: z.record(z.string(), z.string()).describe("What each check reads now."),
};

export function armingTools(session: Session): Tool[] {
  const { project, allowCommands, runners } = session;
  const permitted = (given: JsonRunbook): JsonRunbook | undefined => {
    permitRunbook(session, given);
    if (Object.keys(given.checks ?? {}).length > 0) return given;
    if (Object.keys(given).length === 0) return undefined;
    throw new WatchError("usage", "These settings make a whole runbook, so give at least one of checks too.");
  };

  return [
    tool("preflight", {
      title: "Try a probe",
      description:
        "Try checks without arming them, or give only a name to try that watch's runbook. It reads each probe a few times, shows the state, and finds what would make a bad watch, such as output that differs on every poll. Fix each block before you arm.",
      hints: probing(allowCommands),
      input: { name: watchName.optional(), ...definitionShape },
      output: examined,
      watched: ["findings", "states"],
      run: ({ name, ...given }, signal) => preflight(project, { name, definition: permitted(given) }, signal),
    }),

    tool("arm", {
      title: "Arm a watch",
      description:
        "Run the preflight and write watches/NAME.watch.json, replacing the whole of any that is there. Give only a name to arm or reopen an existing runbook. If armed is false, fix the findings and try again. Unless it is followed, polling starts with wait_for_wake, so call that next.",
      hints: { ...WRITES, destructiveHint: true, idempotentHint: !allowCommands, openWorldHint: true },
      input: {
        name: watchName,
        ...definitionShape,
        force: z.boolean().optional().describe("Skip the preflight, as for a file that does not exist yet."),
      },
      output: {
        armed: z.boolean(),
        runbook: z.string(),
        crons: z.unknown().optional(),
        dropped: z
          .array(z.string())
          .optional()
          .describe("What the replaced runbook had, and this one lacks."),
        running: z
          .enum(["taken-up", "pending", "not-taken-up"])
          .optional()
          .describe("Whether the process that runs it has this runbook."),
        followed: z.boolean().optional().describe("The plugin runs it and wakes you, so you need not wait."),
        ...examined,
      },
      watched: ["findings", "states"],
      async run({ name, force, ...given }, signal) {
        const definition = permitted(given);
        if (definition) await permitReplacing(session, name);
        const restart = async () => {
          if (await runners.stop(name)) await runners.ensure(name);
        };
        return arm(project, { name, force, definition, restart }, signal);
      },
    }),

    tool("disarm", {
      title: "Disarm a watch",
      description:
        "Stop a watch for good, in whichever process runs it, and drop its pending wake and timers. The runbook and the ledger stay, and arm reopens it.",
      hints: { ...WRITES, destructiveHint: true, idempotentHint: true },
      input: { name: watchName },
      output: { disarmed: z.array(z.string()).describe("Empty if it was disarmed already.") },
      async run({ name }) {
        const result = await disarm(project, name);
        await runners.stop(name);
        return result;
      },
    }),
  ];
}
